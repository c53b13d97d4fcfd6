/* Every macro, in the C that is also C++. */
#include <tarry.h>

#include <stdio.h>

static int calls;

static int next_number(void)
{
    return calls++;
}

static int twice(int number)
{
    TARRY_WRAPPER("IPP");
    return 2 * number;
}

static void nothing(void)
{
}

int main(void)
{
    int sum = 0, i;
    tarry_span span = {0, 0, 0};
    TARRY_FUNCTION();
    TARRY_BLOCK("one");
    TARRY_SPAN_BEGIN(&span, "span");
    for (i = 0; i < 6; i++) {
        TARRY_BLOCK("inner");
        TARRY_ARGUMENT(int, "i", i);
        sum += TARRY_CALL(next_number(), TARRY_RESULT % 3 == 0);
    }
    TARRY_NEXT("two");
    sum += TARRY_CALL_AS("outer", 0U, NULL, twice(TARRY_CALL(next_number(), 0)), TARRY_RESULT != 12);
    TARRY_CALL_VOID(nothing());
    TARRY_MARKER("marker");
    TARRY_SPAN_END(&span);
    printf("%d %d\n", sum, calls);
    return 0;
}
