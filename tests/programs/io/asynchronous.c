/* Writes 700 and 200 bytes, and reads all 900 with room for more. */
#include <aio.h>
#include <fcntl.h>
#include <stddef.h>

static ssize_t await(struct aiocb *request)
{
    aio_suspend((const struct aiocb *[]){NULL, request}, 2, NULL);
    return aio_return(request);
}

int main(void)
{
    static char data[1000];
    struct aiocb request = {
        .aio_fildes = open("data", O_CREAT | O_RDWR, 0600), .aio_buf = data, .aio_nbytes = 700};
    aio_write(&request);
    request.aio_offset = await(&request);
    request.aio_nbytes = 200;
    request.aio_lio_opcode = LIO_WRITE;
    lio_listio(LIO_NOWAIT, (struct aiocb *[]){&request}, 1, NULL);
    await(&request);
    aio_fsync(O_SYNC, &request);
    await(&request);
    request.aio_offset = 0;
    request.aio_nbytes = sizeof data;
    aio_read(&request);
    return await(&request) != 900;
}
