#include "measure.h"

measured_loop literal, padded, handle;

int main(void)
{
    measure("by name, a literal", literal, NULL, 20000);
    measure("by name, padded to 64", padded, NULL, 20000);
    measure("by handle", handle, NULL, 20000);
    return 0;
}
