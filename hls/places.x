// Sets of the scheduler's 256 places, a bit for each. The oldest request has the lowest place.

import logic;

pub type Set = uN[256];
pub type Place = u8;

// The lowest set bit of 16, or 0 if there is none.
pub fn lowest(row: u16) -> u4 { encode(row & -row) }

// The functions below see a set as 16 rows of 16, which keeps them small and shallow.
fn rows(set: Set) -> u16[16] {
    for (row, rows) in u32:0..u32:16 { update(rows, row, set[u32:16 * row+:u16]) }(zero!<u16[16]>())
}

pub fn oldest(set: Set) -> Place {
    let rows = rows(set);
    let row = lowest(for (row, used) in u32:0..u32:16 { (rows[row] != u16:0) ++ used[1:] }(u16:0));
    row ++ lowest(rows[row])
}

pub fn contains(set: Set, place: Place) -> bool { (rows(set)[place[4:]] & u16:1 << place[:4]) != u16:0 }

pub fn only(place: Place) -> Set { Set:1 << place }

pub fn only_oldest(set: Set) -> Set { set & -set }

pub fn below(end: u10) -> Set {
    let columns = !(u16:0xffff << end[:4]);
    for (row, set) in u32:0..u32:16 {
        (logic::gate(end[4:] > row as u6, u16:0xffff) | logic::gate(end[4:] == row as u6, columns)) ++
        set[16:]
    }(Set:0)
}

// Everyone moves one place down for a newcomer, if there is one.
pub fn make_room(set: Set, moves: bool, newcomer: bool) -> Set {
    if moves { newcomer ++ set[1:] } else { set }
}

// The places whose bit in `plane` is `bit`.
pub fn with_bit(plane: Set, bit: bool) -> Set { if bit { plane } else { !plane } }

// Those of `set` that are in `preferred`, or all of them if none is.
pub fn prefer(set: Set, preferred: Set, applies: bool) -> Set {
    if applies && (set & preferred) != Set:0 { set & preferred } else { set }
}
