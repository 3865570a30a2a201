#include <iostream>

#include "collatz.h"

int main() {
    int steps = longest_sequence();
    std::cout << steps << " steps\n";
    return steps < 0;
}
