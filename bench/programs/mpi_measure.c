/* measure.h for the MPI programs in other languages. */
#include "measure.h"

void measure_messages(measured_loop *loop);

void measure_messages(measured_loop *loop)
{
    measure("Send, Recv", loop, NULL, 2000);
}
