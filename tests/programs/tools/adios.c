#if __has_include(<adios2_c.h>) /* the linters run without it */
#include <adios2_c.h>

int main(void)
{
    static double values[1000];
    const size_t count = 1000;
    adios2_adios *adios = adios2_init_serial();
    adios2_io *io = adios2_declare_io(adios, "output");
    adios2_variable *variable = adios2_define_variable(io, "values", adios2_type_double, 1, NULL, NULL,
                                                       &count, adios2_constant_dims_true);
    adios2_engine *engine = adios2_open(io, "data.bp", adios2_mode_write);
    for (int i = 0; i < 5; i++) {
        adios2_step_status status;
        adios2_begin_step(engine, adios2_step_mode_append, -1, &status);
        adios2_put(engine, variable, values, adios2_mode_sync);
        adios2_end_step(engine);
    }
    adios2_close(engine);
    return adios2_finalize(adios);
}
#endif
