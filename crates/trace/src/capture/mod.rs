//! Turns the packets of a capture file into records.

mod pcap;
mod pcapng;

use std::io::BufRead;

use flexmesh_types::{Bytes, FlowId, Nanos};
pub use pcap::Pcap;
use pcap_parser::Linktype;
pub use pcapng::PcapNg;

use crate::{
    Anomaly, Batch, CaptureFault, Error, Record, SizeLayer, Source, StreamFault,
    ahead::Supply,
    decoder::Format,
    input::Window,
    limits,
    packet::{self, Layer},
};

const SECOND: u64 = 1_000_000_000;

/// A file format that frames packets.
pub trait Container: Default + Send {
    /// Whether a file with these first bytes has this format.
    fn starts(magic: &[u8]) -> bool;

    /// Reads the record at the start of `bytes`.
    fn parse<'a>(&mut self, bytes: &'a [u8]) -> Result<Parsed<'a>, CaptureFault>;
}

pub enum Parsed<'a> {
    /// The record takes at least this many bytes, more than were given.
    Needs(u64),
    /// A record of this length that holds no packet.
    Other(usize),
    /// A record of this length, and its packet.
    Packet(usize, Packet<'a>),
}

pub struct Packet<'a> {
    time: Option<Nanos>,
    link: Linktype,
    wire_length: u32,
    captured: &'a [u8],
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum ByteOrder {
    #[default]
    Little,
    Big,
}

impl ByteOrder {
    #[inline]
    fn u32_at(self, bytes: &[u8], offset: usize) -> Option<u32> {
        self.words(bytes.get(offset..)?).map(|[word]| word)
    }

    /// The first `N` words.
    #[inline(always)]
    fn words<const N: usize>(self, bytes: &[u8]) -> Option<[u32; N]> {
        let words = bytes.as_chunks().0.first_chunk()?;
        Some(match self {
            Self::Little => words.map(u32::from_le_bytes),
            Self::Big => words.map(u32::from_be_bytes),
        })
    }
}

pub struct Capture<C> {
    source: Source,
    bytes: Window,
    container: C,
    layer: SizeLayer,
    skips_flows: bool,
    offset: u64,
    packets: u64,
}

impl<C: Container> Capture<C> {
    pub fn new(source: &Source, bytes: Window, layer: SizeLayer) -> Self {
        Self {
            source: source.clone(),
            bytes,
            container: C::default(),
            layer,
            skips_flows: false,
            offset: 0,
            packets: 0,
        }
    }

    fn decode(&mut self, batch: &mut Batch, wanted: usize) -> Result<Supply, CaptureFault> {
        while let Some(needed) = self.decode_window(batch, wanted)? {
            if self.fetch(needed)? == Supply::Ended {
                return Ok(Supply::Ended);
            }
        }
        Ok(Supply::More)
    }

    /// Decodes until the batch is full, or returns how many bytes the next record needs.
    fn decode_window(
        &mut self,
        batch: &mut Batch,
        wanted: usize,
    ) -> Result<Option<u64>, CaptureFault> {
        // Locals stay in registers, where fields would be stored for each packet.
        let window = self.bytes.unread();
        let (mut rest, mut packets) = (window, 0);
        let outcome = loop {
            if batch.records.len() >= wanted {
                break Ok(None);
            }
            match self.container.parse(rest) {
                Ok(Parsed::Packet(length, packet)) => {
                    if u64::from(packet.wire_length) > limits::REQUEST_BYTES.0 {
                        break Err(CaptureFault::PacketTooLarge(packet.wire_length.into()));
                    }
                    // The default has a copy of its own, free of the tests for other layers.
                    match self.layer {
                        SizeLayer::Wire if self.skips_flows => packet.add_size_to(batch),
                        SizeLayer::Wire => packet.add_to(batch, SizeLayer::Wire),
                        layer => packet.add_layer_to(batch, layer),
                    }
                    (rest, packets) = (&rest[length..], packets + 1);
                }
                Ok(Parsed::Other(length)) => rest = &rest[length..],
                Ok(Parsed::Needs(length)) => break Ok(Some(length)),
                Err(fault) => break Err(fault),
            }
        };
        let consumed = window.len() - rest.len();
        self.bytes.consume(consumed);
        self.offset += consumed as u64;
        self.packets += packets;
        outcome
    }

    /// Brings `length` bytes into the window, unless the file ends cleanly before them.
    fn fetch(&mut self, length: u64) -> Result<Supply, CaptureFault> {
        if length > limits::RECORD_BYTES as u64 {
            return Err(CaptureFault::RecordTooLong(length));
        }
        match self.bytes.peek(length as usize).map_err(StreamFault::from)?.len() {
            0 => Ok(Supply::Ended),
            available if available < length as usize => Err(StreamFault::CutShort.into()),
            _ => Ok(Supply::More),
        }
    }
}

impl<C: Container> Format for Capture<C> {
    fn fill(&mut self, batch: &mut Batch, length: usize) -> Result<Supply, Error> {
        self.decode(batch, length).map_err(|fault| Error::Capture {
            file: self.source.clone(),
            offset: self.offset,
            packets: self.packets,
            fault,
        })
    }

    fn skip_flows(&mut self) {
        self.skips_flows = true;
    }
}

impl Packet<'_> {
    #[inline(always)]
    fn add_size_to(&self, batch: &mut Batch) {
        let size = Bytes(self.wire_length.into());
        batch.records.push(Record { time: self.time, size, flow: FlowId(0) });
    }

    #[inline(never)]
    fn add_layer_to(self, batch: &mut Batch, layer: SizeLayer) {
        self.add_to(batch, layer);
    }

    #[inline(always)]
    fn add_to(&self, batch: &mut Batch, layer: SizeLayer) {
        let frame = Layer { captured: self.captured, length: self.wire_length };
        let (size, key) = packet::dissect(self.link, frame, layer, &mut batch.anomalies);
        let Some(size) = size else {
            batch.anomalies.note(Anomaly::MissingLayer);
            return;
        };
        if size > self.wire_length {
            batch.anomalies.note(Anomaly::LongerThanWire);
        }
        batch.records.push(Record { time: self.time, size: Bytes(size.into()), flow: key.id() });
        if let Some(labels) = &mut batch.labels {
            labels.push_packet(key.five_tuple());
        }
    }
}
