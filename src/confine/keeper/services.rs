//! The TCP services that listen on this machine's loopback.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, BufRead, BufReader},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
};

use nix::sys::socket::SockProtocol;

use super::netlink;

/// Of `linux/sock_diag.h` and `linux/inet_diag.h`.
const BY_FAMILY: u16 = 20;
const SOCKET_ID_BYTES: usize = 48;
/// `NLM_F_REQUEST` and `NLM_F_DUMP`.
const ALL: u16 = 0x301;
const IPV4: u8 = 2;
const IPV6: u8 = 10;
const TCP: u8 = 6;
const LISTENING: u8 = 10;

pub fn listening() -> BTreeSet<SocketAddr> {
    // A table takes milliseconds of every start, but not each kernel can be asked.
    let listeners = [(IPV4, "tcp"), (IPV6, "tcp6")]
        .map(|(family, table)| from_kernel(family).unwrap_or_else(|_| from_table(table)));
    let reached = listeners.into_iter().flatten().flat_map(|at| {
        let addresses: Vec<IpAddr> = match at.ip().to_canonical() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => vec![Ipv4Addr::LOCALHOST.into()],
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => {
                vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
            }
            address => vec![address],
        };
        addresses
            .into_iter()
            .filter(IpAddr::is_loopback)
            .map(move |it| SocketAddr::new(it, at.port()))
    });
    reached.collect()
}

fn from_kernel(family: u8) -> io::Result<Vec<SocketAddr>> {
    let states = (1_u32 << LISTENING).to_ne_bytes();
    let request = [&[family, TCP, 0, 0][..], &states, &[0; SOCKET_ID_BYTES]].concat();
    let sockets = netlink::ask(SockProtocol::NetlinkSockDiag, BY_FAMILY, ALL, &request)?;
    // Four bytes of state, the two ports, and the local address.
    let listener = |socket: &Vec<u8>| {
        let (&[_, _, _, _, high, low, _, _], rest) = socket.split_first_chunk()?;
        let address = match family {
            IPV4 => IpAddr::from(*rest.first_chunk::<4>()?),
            _ => IpAddr::from(*rest.first_chunk::<16>()?),
        };
        Some(SocketAddr::new(address, u16::from_be_bytes([high, low])))
    };
    Ok(sockets.iter().filter_map(listener).collect())
}

fn from_table(name: &str) -> Vec<SocketAddr> {
    let table = File::open(format!("/proc/net/{name}")).into_iter();
    // Listeners come first, and the rest of a busy machine's table is long.
    let rows = table.flat_map(|it| BufReader::with_capacity(256, it).lines().skip(1));
    rows.map_while(|it| listener(&it.ok()?)).collect()
}

/// A row has its number, the local and the remote address, and the state.
fn listener(row: &str) -> Option<SocketAddr> {
    let mut fields = row.split_whitespace();
    let (address, port) = fields.nth(1)?.split_once(':')?;
    let bytes = hex::decode(address)
        .ok()
        .filter(|_| fields.nth(1) == Some(&format!("{LISTENING:02X}")))?;
    // Each four bytes are printed as a number of this machine.
    let words = bytes.as_chunks::<4>().0.iter();
    let bytes = Vec::from_iter(words.flat_map(|it| u32::from_be_bytes(*it).to_ne_bytes()));
    let four = <[u8; 4]>::try_from(&*bytes).map(IpAddr::from);
    let address = four.or_else(|_| <[u8; 16]>::try_from(&*bytes).map(IpAddr::from));
    Some(SocketAddr::new(
        address.ok()?,
        u16::from_str_radix(port, 16).ok()?,
    ))
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn the_kernel_and_its_table_name_the_same_listener() {
        for (address, family, table) in [("127.0.0.1:0", IPV4, "tcp"), ("[::1]:0", IPV6, "tcp6")] {
            // A machine need not have IPv6.
            let Ok(open) = TcpListener::bind(address) else {
                continue;
            };
            let at = open.local_addr().unwrap();
            assert!(listening().contains(&at) && from_table(table).contains(&at));
            assert!(from_kernel(family).map_or(true, |it| it.contains(&at)));
        }
    }
}
