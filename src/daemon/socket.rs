//! The daemon's socket file: private from the moment that it exists, and removed when it is dropped.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, lchown};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use rustix::fs::Mode;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

/// A listening socket with a name in the file system.
pub struct Socket {
    pub(super) listener: UnixListener,
    path: PathBuf,
    inode: u64,
}

impl Socket {
    /// Listens at `path`, for this user alone or also for the `group` of that name or number. A socket on
    /// which nothing listens is replaced; a live one, or any other file, never is.
    pub fn bind(path: &Path, group: Option<&str>) -> anyhow::Result<Self> {
        let bind = || {
            let group = group.map(group_id).transpose()?;
            if let Ok(existing) = fs::symlink_metadata(path) {
                if !existing.file_type().is_socket() {
                    bail!("it exists and is not a socket");
                }
                match UnixStream::connect(path) {
                    Ok(_) => bail!("a daemon is already listening there"),
                    Err(error) if error.kind() == ErrorKind::ConnectionRefused => {
                        fs::remove_file(path)?
                    }
                    Err(error) => bail!(error),
                }
            }
            let socket = net::socket_with(
                AddressFamily::UNIX,
                SocketType::STREAM,
                SocketFlags::CLOEXEC,
                None,
            )?;
            // Linux gives the file the mode that the unbound socket has.
            rustix::fs::fchmod(&socket, Mode::RUSR | Mode::WUSR)?;
            net::bind(&socket, &SocketAddrUnix::new(path)?)?;
            net::listen(&socket, 1024)?;
            let inode = fs::symlink_metadata(path)?.ino();
            let bound = Self { listener: socket.into(), path: path.into(), inode };
            if group.is_some() {
                lchown(path, None, group).context("cannot give it to that group")?;
                fs::set_permissions(path, fs::Permissions::from_mode(0o660))?;
            }
            Ok(bound)
        };
        bind().with_context(|| format!("cannot listen at {}", path.display()))
    }
}

fn group_id(name: &str) -> anyhow::Result<u32> {
    let named = uzers::get_group_by_name(name).map(|group| group.gid());
    named.or(name.parse().ok()).with_context(|| format!("there is no group {name:?}"))
}

impl Drop for Socket {
    fn drop(&mut self) {
        if fs::symlink_metadata(&self.path).is_ok_and(|file| file.ino() == self.inode) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
