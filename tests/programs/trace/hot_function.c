/* Built with compiler hooks: a function that is hot and short enough for economy mode. */
__attribute__((noinline)) static void tiny(void)
{
    __asm__ volatile("");
}

int main(void)
{
    for (int i = 0; i < 300000; i++)
        tiny();
}
