/* A video pipeline with two accelerators that take frames in turn, and a slow frame now and then.
 *
 *     ./pipeline && tarry frames */
#include <pthread.h>
#include <semaphore.h>
#include <tarry.h>
#include <time.h>

enum { FRAMES = 100, ACCELERATORS = 2, BUFFERS = 4 };

static tarry_stage *capture, *infer, *display;
static sem_t free_buffers, captured[ACCELERATORS], inferred[ACCELERATORS];

static void pass(tarry_stage *stage, int frame, tarry_device device, long microseconds)
{
    tarry_stage_begin(stage, frame, device);
    nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
    tarry_stage_end(stage, frame);
}

static void *capture_frames(void *unused)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        sem_wait(&free_buffers);
        pass(capture, frame, TARRY_NO_DEVICE, 1000);
        sem_post(&captured[frame % ACCELERATORS]);
    }
    return unused;
}

static void *infer_frames(void *inbox)
{
    int id = (int)((sem_t *)inbox - captured);
    tarry_device device = tarry_device_find("DSP", id);
    for (int frame = id; frame < FRAMES; frame += ACCELERATORS) {
        sem_wait(inbox);
        pass(infer, frame, device, frame % 25 ? 6000 : 15000);
        sem_post(&inferred[id]);
    }
    return NULL;
}

int main(void)
{
    tarry_pipeline *video = tarry_pipeline_find("video", 64);
    capture = tarry_stage_find(video, "capture");
    infer = tarry_stage_find(video, "infer");
    display = tarry_stage_find(video, "display");

    pthread_t threads[ACCELERATORS + 1];
    sem_init(&free_buffers, 0, BUFFERS);
    for (int i = 0; i < ACCELERATORS; i++) {
        sem_init(&captured[i], 0, 0);
        sem_init(&inferred[i], 0, 0);
        pthread_create(&threads[i], NULL, infer_frames, &captured[i]);
    }
    pthread_create(&threads[ACCELERATORS], NULL, capture_frames, NULL);
    for (int frame = 0; frame < FRAMES; frame++) {
        sem_wait(&inferred[frame % ACCELERATORS]);
        pass(display, frame, TARRY_NO_DEVICE, 2000);
        sem_post(&free_buffers);
    }
    for (int i = 0; i <= ACCELERATORS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
