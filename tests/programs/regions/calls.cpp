// Wrapped calls keep C++'s references, moves, temporaries and exceptions.
#include "cases.h"

#include <memory>
#include <stdexcept>
#include <string>
#include <tarry.h>

static int thrower(int number)
{
    TARRY_BLOCK("inside");
    if (number % 2)
        throw std::runtime_error("odd");
    return number;
}

int main()
{
    int caught = 0;
    for (int i = 0; i < 5; i++) {
        try {
            CHECK(TARRY_CALL(thrower(i), TARRY_RESULT == 4) == i);
        } catch (const std::runtime_error &) {
            caught++;
        }
    }
    try {
        TARRY_CALL_VOID(thrower(1));
    } catch (const std::runtime_error &) {
        caught++;
    }
    CHECK(caught == 3);
#if __cplusplus >= 201103L
    std::string text = "abc";
    TARRY_CALL(text.at(1), TARRY_RESULT != 'b') = 'x';
    CHECK(text == "axc");
    std::unique_ptr<int> owned =
        TARRY_CALL_AS("make", 0U, NULL, std::unique_ptr<int>(new int(7)), !TARRY_RESULT);
    CHECK(*owned == 7);
    CHECK(strlen(TARRY_CALL_AS("temporary", 0U, NULL, std::string(100, 'y').c_str(), false)) == 100);
#endif
    TARRY_MARKER("after");
}
