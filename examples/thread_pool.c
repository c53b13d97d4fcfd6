/* A thread pool whose tasks appear under the code that submitted them, with a span for the time
 * that each waited in the queue.
 *
 *     ./thread_pool && tarry tree */
#include <pthread.h>
#include <stdio.h>
#include <tarry.h>

enum { WORKERS = 3, MOST_TASKS = 64 };

struct task {
    long steps;
    double result;
    tarry_parent parent;
    tarry_span queued;
};

static struct task tasks[MOST_TASKS];
static int submitted, taken, done, closing;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static void run(struct task *task)
{
    TARRY_SCOPE("integrate");
    for (long i = 0; i < task->steps; i++) {
        double x = ((double)i + 0.5) / (double)task->steps;
        task->result += 4 / (1 + x * x) / (double)task->steps;
    }
}

static void *work(void *unused)
{
    pthread_mutex_lock(&lock);
    while (!closing) {
        if (taken == submitted) {
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        struct task *task = &tasks[taken++];
        pthread_mutex_unlock(&lock);

        TARRY_SPAN_END(&task->queued);
        tarry_parent_adopt(task->parent);
        run(task);
        tarry_parent_release();

        pthread_mutex_lock(&lock);
        done++;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

static double run_tasks(int count, long steps)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < count; i++) {
        struct task *task = &tasks[submitted++];
        task->steps = steps;
        task->parent = tarry_parent_capture();
        TARRY_SPAN_BEGIN(&task->queued, "queued");
    }
    pthread_cond_broadcast(&changed);
    while (done < submitted)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    return tasks[submitted - 1].result;
}

int main(void)
{
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, NULL);
    {
        TARRY_BLOCK("coarse");
        printf("pi is about %.12f\n", run_tasks(24, 100000));
        TARRY_NEXT("fine");
        printf("pi is about %.12f\n", run_tasks(6, 5000000));
    }
    pthread_mutex_lock(&lock);
    closing = 1;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    return 0;
}
