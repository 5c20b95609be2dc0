//! Sends the kernel one request about the network.

use std::{
    io,
    os::fd::{AsRawFd, OwnedFd},
};

use nix::sys::socket::{self, AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType};

const HEADER_BYTES: usize = 16;
/// The kernel fills no more for a reader that offers this much.
const ANSWER_BYTES: usize = 32 << 10;
/// `NLMSG_ERROR` and `NLMSG_DONE`. Each ends an answer, and starts with an error's number or zero.
const LAST: [u16; 2] = [2, 3];

/// Gives the body of each message before the last.
pub fn ask(subject: SockProtocol, kind: u16, flags: u16, body: &[u8]) -> io::Result<Vec<Vec<u8>>> {
    let family = AddressFamily::Netlink;
    let kernel = socket::socket(family, SockType::Raw, SockFlag::SOCK_CLOEXEC, subject)?;
    let length = u32::try_from(HEADER_BYTES + body.len()).map_err(io::Error::other)?;
    let message = [
        &length.to_ne_bytes()[..],
        &kind.to_ne_bytes(),
        &flags.to_ne_bytes(),
        &[0; 8],
        body,
    ];
    socket::send(kernel.as_raw_fd(), &message.concat(), MsgFlags::empty())?;
    answer(&kernel)
}

fn answer(kernel: &OwnedFd) -> io::Result<Vec<Vec<u8>>> {
    let (mut bodies, mut buffer) = (Vec::new(), vec![0; ANSWER_BYTES]);
    loop {
        let size = socket::recv(kernel.as_raw_fd(), &mut buffer, MsgFlags::empty())?;
        let mut rest = &buffer[..size];
        while let Some(&[a, b, c, d, e, f]) = rest.first_chunk() {
            let length = u32::from_ne_bytes([a, b, c, d]) as usize;
            let body = (rest.get(HEADER_BYTES..length)).ok_or(io::ErrorKind::InvalidData)?;
            if LAST.contains(&u16::from_ne_bytes([e, f])) {
                return match body.first_chunk().map_or(0, |it| i32::from_ne_bytes(*it)) {
                    0 => Ok(bodies),
                    code => Err(io::Error::from_raw_os_error(code.saturating_neg())),
                };
            }
            bodies.push(body.to_vec());
            rest = rest.get(length.next_multiple_of(4)..).unwrap_or_default();
        }
    }
}
