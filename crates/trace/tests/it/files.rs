//! Writes capture files and compressed streams as their specifications lay them out.

use std::io::Write;

pub const SECOND: u64 = 1_000_000_000;
pub const ETHERNET: u16 = 1;

pub const MICRO: u32 = 0xa1b2_c3d4;
pub const NANO: u32 = 0xa1b2_3c4d;
pub const MODIFIED: u32 = 0xa1b2_cd34;

#[derive(Clone, Debug)]
pub struct Packet {
    pub nanos: u64,
    pub wire: u32,
    pub data: Vec<u8>,
}

impl Packet {
    pub fn whole(data: Vec<u8>) -> Self {
        Self { nanos: SECOND, wire: data.len() as u32, data }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Writer {
    pub big_endian: bool,
}

pub const LITTLE: Writer = Writer { big_endian: false };

impl Writer {
    fn numbers(self, width: usize, values: &[u64]) -> Vec<u8> {
        let number = |value: &u64| match self.big_endian {
            true => value.to_be_bytes()[8 - width..].to_vec(),
            false => value.to_le_bytes()[..width].to_vec(),
        };
        values.iter().flat_map(number).collect()
    }

    pub fn pcap(self, magic: u32, link: u16, packets: &[Packet]) -> Vec<u8> {
        let header = [
            self.numbers(4, &[magic.into()]),
            self.numbers(2, &[2, 4]),
            self.numbers(4, &[0, 0, 1 << 18, link.into()]),
        ];
        let mut file = header.concat();
        for Packet { nanos, wire, data } in packets {
            let fraction = nanos % SECOND / if magic == NANO { 1 } else { 1000 };
            file.extend(
                self.numbers(4, &[nanos / SECOND, fraction, data.len() as u64, (*wire).into()]),
            );
            file.extend(if magic == MODIFIED { &[0xee; 8][..] } else { &[] });
            file.extend(data);
        }
        file
    }

    pub fn block(self, kind: u32, mut body: Vec<u8>) -> Vec<u8> {
        body.resize(body.len().next_multiple_of(4), 0);
        let length = body.len() as u64 + 12;
        [self.numbers(4, &[kind.into(), length]), body, self.numbers(4, &[length])].concat()
    }

    pub fn section(self) -> Vec<u8> {
        self.block(
            0x0a0d_0d0a,
            [self.numbers(4, &[0x1a2b_3c4d]), self.numbers(2, &[1, 0]), vec![0xff; 8]].concat(),
        )
    }

    pub fn interface(self, resolution: u8, offset_seconds: i64) -> Vec<u8> {
        let body = [
            self.numbers(2, &[ETHERNET.into(), 0, 0, 0]),
            self.numbers(2, &[9, 1]),
            vec![resolution, 0, 0, 0],
            self.numbers(2, &[14, 8]),
            self.numbers(8, &[offset_seconds as u64]),
            vec![0; 4],
        ];
        self.block(1, body.concat())
    }

    pub fn enhanced(self, interface: u64, ticks: u64, wire: u32, data: &[u8]) -> Vec<u8> {
        let fields =
            self.numbers(4, &[interface, ticks >> 32, ticks, data.len() as u64, wire.into()]);
        self.block(6, [&fields, data].concat())
    }

    /// The packet block that came before the enhanced one. It reports 7 drops.
    pub fn obsolete(self, interface: u64, ticks: u64, wire: u32, data: &[u8]) -> Vec<u8> {
        let fields = self.numbers(4, &[ticks >> 32, ticks, data.len() as u64, wire.into()]);
        self.block(2, [&self.numbers(2, &[interface, 7]), &fields, data].concat())
    }

    pub fn simple(self, data: &[u8]) -> Vec<u8> {
        self.block(3, [&self.numbers(4, &[data.len() as u64]), data].concat())
    }

    pub fn pcapng(self, packets: &[Packet]) -> Vec<u8> {
        let blocks = packets
            .iter()
            .flat_map(|packet| self.enhanced(0, packet.nanos, packet.wire, &packet.data));
        [self.section(), self.interface(9, 0), blocks.collect()].concat()
    }
}

pub type Encoder<T> = fn(&[T]) -> Vec<u8>;

pub const COMPRESSORS: [Encoder<u8>; 3] = [gzip, zstd, xz];

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

pub fn xz(bytes: &[u8]) -> Vec<u8> {
    liblzma::encode_all(bytes, 0).unwrap()
}
