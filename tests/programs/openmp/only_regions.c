/* Calls nothing of libgomp's that Tarry does not define too. */
int main(void)
{
    int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
    threads++;
    return threads != 2;
}
