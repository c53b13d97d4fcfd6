/* 100 characters of three bytes each are still in a wide stream at the exit. */
#include <locale.h>
#include <stdio.h>
#include <wchar.h>

int main(void)
{
    setlocale(LC_ALL, "C.UTF-8");
    FILE *stream = fopen("data", "w");
    for (int i = 0; i < 100; i++)
        fputwc(L'\u20ac', stream);
}
