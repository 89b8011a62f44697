//! The part of the DMA pool that holds the requests' bytes.

use std::ops::Range;

use super::Parts;
use crate::{Memory, interface::limit};

const BEAT: usize = limit::BEAT_BYTES as usize;
const CACHE_LINE: usize = 64;

/// A request's nonce, associated data, message and tag, each from the start of a beat.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub start: u32,
    message: u32,
    tag: u32,
}

impl Frame {
    #[inline]
    fn at<K>(start: usize, parts: &Parts<K>) -> Self {
        let message = start + BEAT + parts.associated.len().next_multiple_of(BEAT);
        let tag = message + parts.message.len().next_multiple_of(BEAT);
        Self { start: start as u32, message: message as u32, tag: tag as u32 }
    }

    #[inline]
    fn end(self) -> usize {
        (self.tag as usize + BEAT).next_multiple_of(CACHE_LINE)
    }

    #[inline]
    pub fn copy_in<K>(self, memory: &Memory, parts: &Parts<K>) {
        memory.write(self.start as usize, parts.nonce);
        if !parts.associated.is_empty() {
            memory.write(self.start as usize + BEAT, parts.associated);
        }
        memory.write(self.message as usize, parts.message);
        if parts.opens {
            memory.write(self.tag as usize, parts.tag);
        }
    }

    #[inline]
    pub fn copy_out<K>(self, memory: &Memory, parts: Parts<K>) {
        if !parts.keeps_message {
            memory.read(self.message as usize, parts.message);
        }
        if !parts.opens {
            memory.read(self.tag as usize, parts.tag);
        }
    }

    pub fn wipe(self, memory: &Memory) {
        memory.wipe(self.start as usize, self.end() - self.start as usize);
    }
}

/// Hands out frames round a ring, and takes them back in the same order.
pub struct Frames {
    space: Range<usize>,
    head: usize,
    /// Equal to `head` only while no frame is out.
    tail: usize,
}

impl Frames {
    pub fn new(space: Range<usize>) -> Self {
        Self { head: space.start, tail: space.start, space }
    }

    /// Where a frame for `parts` would go, if there is room.
    #[inline]
    pub fn find<K>(&self, parts: &Parts<K>) -> Option<Frame> {
        let frame = Frame::at(self.head, parts);
        if self.head < self.tail {
            (frame.end() < self.tail).then_some(frame)
        } else if frame.end() <= self.space.end {
            Some(frame)
        } else {
            Some(Frame::at(self.space.start, parts)).filter(|frame| frame.end() < self.tail)
        }
    }

    #[inline]
    pub fn take(&mut self, frame: Frame) {
        self.head = frame.end();
    }

    #[inline]
    pub fn give_back(&mut self, oldest: Frame) {
        self.tail = oldest.end();
        // Starting over keeps a light load within the cache.
        if self.tail == self.head {
            (self.head, self.tail) = (self.space.start, self.space.start);
        }
    }
}
