//! Brings up the loopback of a new network, and leads every IPv4 address to it.

use std::{collections::BTreeSet, io, net::Ipv4Addr};

use nix::{libc, sys::socket::SockProtocol};

use super::netlink;

/// Where a connection to an outside address comes from, which sets it apart from all others.
pub const OUTWARD_SOURCE: Ipv4Addr = Ipv4Addr::new(127, 255, 255, 254);
const LOOPBACK_INDEX: u32 = 1;
const IPV4: u8 = 2;
const IS_UP: u32 = 1;
/// `NLM_F_REQUEST` and `NLM_F_ACK`.
const ANSWERED: u16 = 0x5;
/// `NLM_F_CREATE`.
const CREATE: u16 = 0x400;
/// What a socket of ours is marked with, to get past [`silence`].
pub const OURS: u32 = 1;
/// Of `linux/fib_rules.h`: the attributes of a rule, and its actions.
const RULE_SOURCE: u16 = 2;
const RULE_PRIORITY: u16 = 6;
const RULE_MARK_MASK: u16 = 16;
const TO_TABLE: u8 = 1;
const TO_NOWHERE: u8 = 6;

pub fn lay() -> io::Result<()> {
    // An `ifinfomsg`: family and type, index, flags, and which of the flags change.
    let link = [0, LOOPBACK_INDEX, IS_UP, IS_UP].map(u32::to_ne_bytes);
    ask(libc::RTM_NEWLINK, ANSWERED, link.as_flattened(), &[])?;
    // An `rtmsg` for 0.0.0.0/0.
    let route = [
        IPV4,
        0,
        0,
        0,
        libc::RT_TABLE_LOCAL,
        libc::RTPROT_BOOT,
        libc::RT_SCOPE_HOST,
        libc::RTN_LOCAL,
        0,
        0,
        0,
        0,
    ];
    let attributes = [
        (libc::RTA_OIF, LOOPBACK_INDEX.to_ne_bytes()),
        (libc::RTA_PREFSRC, OUTWARD_SOURCE.octets()),
    ];
    ask(libc::RTM_NEWROUTE, ANSWERED | CREATE, &route, &attributes)
}

/// Drops what the kernel itself answers for these addresses. A client that is not turned down tries
/// again after a second, and by then its port can have been opened.
pub fn silence(addresses: &BTreeSet<Ipv4Addr>) -> io::Result<()> {
    let rule =
        |source_bits, table, action| [IPV4, 0, source_bits, 0, table, 0, 0, action, 0, 0, 0, 0];
    let at = |priority: u32| (RULE_PRIORITY, priority.to_ne_bytes());
    // The rule for local addresses comes first, and has to make room.
    let local = rule(0, libc::RT_TABLE_LOCAL, TO_TABLE);
    ask(libc::RTM_NEWRULE, ANSWERED | CREATE, &local, &[at(2)])?;
    ask(libc::RTM_DELRULE, ANSWERED, &local, &[at(0)])?;
    addresses.iter().try_for_each(|address| {
        let unmarked = [
            at(1),
            (RULE_SOURCE, address.octets()),
            (RULE_MARK_MASK, OURS.to_ne_bytes()),
        ];
        ask(
            libc::RTM_NEWRULE,
            ANSWERED | CREATE,
            &rule(32, 0, TO_NOWHERE),
            &unmarked,
        )
    })
}

fn ask(kind: u16, flags: u16, fixed: &[u8], attributes: &[(u16, [u8; 4])]) -> io::Result<()> {
    let mut body = fixed.to_vec();
    for (kind, value) in attributes {
        body.extend([8, *kind].map(u16::to_ne_bytes).as_flattened());
        body.extend(value);
    }
    netlink::ask(SockProtocol::NetlinkRoute, kind, flags, &body).map(drop)
}
