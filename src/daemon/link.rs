//! A client's socket, with room for replies that it has not read yet.
//!
//! A script that writes all its clauses before it reads would otherwise wait for the daemon, which would
//! wait for it. While nothing is held back, reading and writing are one system call each.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{SendFlags, send};

/// With more unread replies than this, a client's requests wait; and if it then reads nothing for
/// `PATIENCE`, it is dropped.
const UNREAD: usize = 4 << 20;
const PATIENCE: Timespec = Timespec { tv_sec: 10, tv_nsec: 0 };

pub struct Link<'a> {
    stream: &'a UnixStream,
    unsent: RefCell<VecDeque<u8>>,
}

impl<'a> Link<'a> {
    pub fn new(stream: &'a UnixStream) -> Self {
        Self { stream, unsent: RefCell::default() }
    }

    /// Sends what the socket has room for, and tells how much that was.
    fn offer(&self, bytes: &[u8]) -> io::Result<usize> {
        match send(self.stream, bytes, SendFlags::DONTWAIT | SendFlags::NOSIGNAL) {
            Err(Errno::AGAIN | Errno::INTR) => Ok(0),
            sent => Ok(sent?),
        }
    }

    /// Waits for room in the socket or for `other`, and uses any room. Returns what happened.
    fn wait(&self, other: PollFlags, patience: Option<&Timespec>) -> io::Result<PollFlags> {
        let mut watched = [PollFd::new(self.stream, PollFlags::OUT | other)];
        retry_on_intr(|| poll(&mut watched, patience))?;
        let mut unsent = self.unsent.borrow_mut();
        let sent = self.offer(unsent.as_slices().0)?;
        unsent.drain(..sent);
        if unsent.is_empty() {
            unsent.shrink_to_fit();
        }
        Ok(watched[0].revents() | if sent > 0 { PollFlags::OUT } else { PollFlags::empty() })
    }

    fn held(&self) -> usize {
        self.unsent.borrow().len()
    }
}

impl Read for &Link<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.held() > 0 && !self.wait(PollFlags::IN, None)?.contains(PollFlags::IN) {}
        { self.stream }.read(buffer)
    }
}

impl Write for &Link<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = if self.held() == 0 { self.offer(bytes)? } else { 0 };
        self.unsent.borrow_mut().extend(&bytes[sent..]);
        while self.held() > UNREAD {
            if self.wait(PollFlags::empty(), Some(&PATIENCE))?.is_empty() {
                self.unsent.take();
                let (limit, seconds) = (UNREAD >> 20, PATIENCE.tv_sec);
                let complaint = format!(
                    "its unread replies have been over the limit of {limit} MiB for {seconds} s"
                );
                return Err(io::Error::new(ErrorKind::InvalidData, complaint));
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        { self.stream }.write_all(self.unsent.take().make_contiguous())
    }
}
