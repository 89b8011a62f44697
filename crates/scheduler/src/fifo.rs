use std::collections::VecDeque;

const SEGMENT: usize = 2048;

/// A queue in segments. A long backlog in one ring buffer would be copied each time that it doubled,
/// and would touch up to twice the memory that it needs.
pub(crate) struct Fifo<T> {
    /// Empty only if the whole queue is.
    front: VecDeque<T>,
    rest: VecDeque<Vec<T>>,
    /// The last segment to run empty, so that a steady backlog allocates nothing.
    spare: Vec<T>,
}

impl<T> Default for Fifo<T> {
    fn default() -> Self {
        Self { front: VecDeque::new(), rest: VecDeque::new(), spare: Vec::new() }
    }
}

impl<T> Fifo<T> {
    pub fn len(&self) -> usize {
        let behind =
            self.rest.back().map_or(0, |last| (self.rest.len() - 1) * SEGMENT + last.len());
        self.front.len() + behind
    }

    #[inline(always)]
    pub fn has_several(&self) -> bool {
        self.front.len() > 1 || !self.rest.is_empty()
    }

    #[inline(always)]
    pub fn head(&self) -> Option<&T> {
        self.front.front()
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        match self.rest.back_mut() {
            None if self.front.len() < SEGMENT => self.front.push_back(item),
            Some(last) if last.len() < SEGMENT => last.push(item),
            _ => self.begin_segment(item),
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        let item = self.front.pop_front();
        if !self.rest.is_empty() && self.front.is_empty() {
            self.next_segment();
        }
        item
    }

    #[inline(always)]
    pub fn pop_if(&mut self, wanted: impl FnOnce(&T) -> bool) -> Option<T> {
        if wanted(self.head()?) { self.pop() } else { None }
    }

    #[cold]
    fn begin_segment(&mut self, item: T) {
        let mut segment = std::mem::take(&mut self.spare);
        segment.reserve_exact(SEGMENT);
        segment.push(item);
        self.rest.push_back(segment);
    }

    #[cold]
    fn next_segment(&mut self) {
        let next = self.rest.pop_front().unwrap_or_default();
        self.spare = std::mem::replace(&mut self.front, next.into()).into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn behaves_like_a_deque_while_it_grows_and_shrinks() {
        let (mut fifo, mut deque) = (Fifo::default(), VecDeque::new());
        for step in 0..100_000 {
            if (step % 3 == 0) == (step / 20_000 % 2 == 0) {
                assert_eq!(fifo.pop(), deque.pop_front());
            } else {
                fifo.push(step);
                deque.push_back(step);
            }
            assert_eq!((fifo.len(), fifo.head()), (deque.len(), deque.front()));
            assert_eq!(fifo.has_several(), deque.len() > 1);
        }
    }
}
