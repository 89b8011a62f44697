// Gates and wiring on whole words.

// The value if the condition holds, and zero otherwise.
pub fn gate<WIDTH: u32>(condition: bool, value: uN[WIDTH]) -> uN[WIDTH] {
    if condition { value } else { uN[WIDTH]:0 }
}

pub fn swap_bytes<WIDTH: u32>(word: uN[WIDTH]) -> uN[WIDTH] {
    for (i, swapped) in u32:0..WIDTH / u32:8 {
        swapped[:-8] ++ word[u32:8 * i+:u8]
    }(uN[WIDTH]:0)
}
