// Multiplication of polynomials over GF(2).

// The product has the width of `b`, which must leave room for it.
//
// XLS does not look inside `gate!`. It would cut any other sum of shifted words into single bits,
// which triples the Verilog and slows its simulation.
pub fn schoolbook<A: u32, B: u32>(a: uN[A], b: uN[B]) -> uN[B] {
    for (i, sum) in u32:0..A { sum ^ gate!(a[i+:u1], b << i) }(uN[B]:0)
}

// Karatsuba's three operands of half the width, for each of N.
fn split<WIDTH: u32, N: u32, HALF: u32 = {WIDTH / u32:2}, PARTS: u32 = {u32:3 * N}>
    (operands: uN[WIDTH][N]) -> uN[HALF][PARTS] {
    for (i, parts) in u32:0..N {
        let (low, high) = (operands[i][0+:uN[HALF]], operands[i][HALF+:uN[HALF]]);
        update(update(update(parts, i, low), N + i, high), u32:2 * N + i, low ^ high)
    }(zero!<uN[HALF][PARTS]>())
}

// The products of the operands that were split, from those of their parts.
fn combine<WIDTH: u32, PARTS: u32, WHOLE: u32 = {u32:2 * WIDTH}, N: u32 = {PARTS / u32:3}>
    (parts: uN[WIDTH][PARTS]) -> uN[WHOLE][N] {
    for (i, products) in u32:0..N {
        let (low, high) = (parts[i], parts[N + i]);
        let middle = parts[u32:2 * N + i] ^ low ^ high;
        update(products, i, (high ++ low) ^ (middle as uN[WHOLE] << (WIDTH / u32:2)))
    }(zero!<uN[WHOLE][N]>())
}

fn pairwise<WIDTH: u32, N: u32, PRODUCT: u32 = {u32:2 * WIDTH}>(a: uN[WIDTH][N], b: uN[WIDTH][N])
    -> uN[PRODUCT][N] {
    for (i, products) in u32:0..N {
        update(products, i, schoolbook(a[i], b[i] as uN[PRODUCT]))
    }(zero!<uN[PRODUCT][N]>())
}

pub fn karatsuba(a: uN[128], b: uN[128]) -> uN[256] {
    let products = pairwise(split(split(split([a]))), split(split(split([b]))));
    combine(combine(combine(products)))[0]
}
