// Stands in for the board: clocks the self-test until an LED lights, and prints the LEDs in hex.

#include <cstdio>

#include "Vself_test.h"

int main() {
    VerilatedContext context;
    context.threads(1);
    // Every register that has no initial value starts with a random one.
    context.randReset(2);
    context.randSeed(1);
    Vself_test top{&context};
    for (int edge = 0; edge < 1'000'000; edge++) {
        top.clk = edge % 2;
        top.eval();
        if (top.leds != 0) break;
    }
    std::printf("%02x\n", top.leds);
}
