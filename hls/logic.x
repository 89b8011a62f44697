// Gates on whole words.

// The value if the condition holds, and zero otherwise.
pub fn gate<WIDTH: u32>(condition: bool, value: uN[WIDTH]) -> uN[WIDTH] {
    if condition { value } else { uN[WIDTH]:0 }
}
