//! Builds packets from the inside out.

pub const TCP: u8 = 6;
pub const UDP: u8 = 17;

fn length(bytes: usize) -> [u8; 2] {
    u16::try_from(bytes).unwrap().to_be_bytes()
}

pub fn ethernet(ether_type: u16, payload: &[u8]) -> Vec<u8> {
    [&[2; 12][..], &ether_type.to_be_bytes(), payload].concat()
}

/// From 10.0.0.`hosts[0]` to 10.0.0.`hosts[1]`.
pub fn ipv4(hosts: [u8; 2], protocol: u8, payload: &[u8]) -> Vec<u8> {
    let rest = [0, 1, 0, 0, 64, protocol, 0, 0, 10, 0, 0, hosts[0], 10, 0, 0, hosts[1]];
    [&[0x45, 0][..], &length(20 + payload.len()), &rest, payload].concat()
}

/// From ::`hosts[0]` to ::`hosts[1]`.
pub fn ipv6(hosts: [u8; 2], next: u8, payload: &[u8]) -> Vec<u8> {
    let [source, destination] = hosts.map(|host| u128::from(host).to_be_bytes());
    [&[0x60, 0, 0, 0][..], &length(payload.len()), &[next, 64], &source, &destination, payload]
        .concat()
}

pub fn udp(ports: [u16; 2], payload: &[u8]) -> Vec<u8> {
    [ports.map(u16::to_be_bytes).as_flattened(), &length(8 + payload.len()), &[0, 0], payload]
        .concat()
}

/// With 12 bytes of options.
pub fn tcp(ports: [u16; 2], payload: &[u8]) -> Vec<u8> {
    [ports.map(u16::to_be_bytes).as_flattened(), &[0; 8], &[0x80, 0x10], &[1; 18], payload].concat()
}

/// An Ethernet frame with a GTP message. `rest` follows the tunnel identifier.
pub fn gtp(flags: u8, message: u8, rest: &[u8]) -> Vec<u8> {
    let message = [&[flags, message][..], &length(rest.len()), &[0, 0, 0, 7], rest].concat();
    ethernet(0x0800, &ipv4([200, 201], UDP, &udp([2152, 2152], &message)))
}

/// An IPv4 packet of 128 bytes with 100 of UDP payload.
pub fn sample() -> Vec<u8> {
    ipv4([1, 2], UDP, &udp([5000, 53], &[0; 100]))
}
