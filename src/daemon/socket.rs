//! The daemon's socket file: private from the moment that it exists, and removed when it is dropped.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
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
    /// Listens at `path`, for this user alone. A socket on which nothing listens is replaced; a live one,
    /// or any other file, never is.
    pub fn bind(path: &Path) -> anyhow::Result<Self> {
        let bind = || {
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
            Ok(Self {
                listener: socket.into(),
                path: path.into(),
                inode: fs::symlink_metadata(path)?.ino(),
            })
        };
        bind().with_context(|| format!("cannot listen at {}", path.display()))
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if fs::symlink_metadata(&self.path).is_ok_and(|file| file.ino() == self.inode) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
