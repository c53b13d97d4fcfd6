// What only C++ has: strings as names, type names, mappings, and the classes of TAU's first header.
extern "C" {
#include <Profile/Profiler.h>
}
#include <cstdio>
#include <string>
#include <unistd.h>

/* Some semicolons are left out on purpose. */
/* clang-format off */

template <class T, int N> struct Grid {
    void fill()
    {
        TAU_TYPE_STRING(type, CT(*this) + " (" + TAU_CT(T) + ")");
        TAU_PROFILE(std::string("Grid::") + "fill()", type, TAU_FIELD)
    }
};

struct Task {
    TAU_MAPPING_OBJECT(timer)
    void run()
    {
        TAU_MAPPING_PROFILE(timer);
        TAU_START(std::string("inside"));
        TAU_STOP(std::string("inside"));
    }
};

static void mappings()
{
    Task tasks[3];
    for (int key = 0; key < 2; key++) {
        TAU_MAPPING_CREATE(std::string(key ? "one" : "zero"), "", key, "TASKS", 0);
    }
    for (int key = 0; key < 3; key++) {
        TAU_MAPPING_LINK(tasks[key].timer, key);
        tasks[key].run();
    }
    TAU_MAPPING_OBJECT(timer)
    TAU_MAPPING_TIMER_CREATE(timer, "by hand", "", TAU_USER2, "HAND");
    TAU_MAPPING_PROFILE_TIMER(running, timer, 0)
    TAU_MAPPING_PROFILE_START(running, 0);
    int sum = 0;
    TAU_MAPPING(sum += 2, TAU_USER3);
    TAU_MAPPING_PROFILE_STOP(0);
    std::printf("%d\n", sum);
}

#ifdef PROFILING_ON
static FunctionInfo early("early", std::string("void ()"), TAU_IO | TAU_VIZ, "TAU_IO | TAU_VIZ");

static void classes()
{
    for (int i = 0; i < 2; i++) {
        Profiler outer(&early);
        static FunctionInfo info("inner", "");
        Profiler inner(&info, TAU_USER, true);
        inner.Start();
        usleep(1000);
        if (i && inner.ParentProfiler)
            std::printf("%s %s %d\n", Profiler::CurrentProfiler[0]->ThisFunction->GetName(),
                        inner.ParentProfiler->ThisFunction->Name.c_str(), early.GetAlreadyOnStack());
        inner.Stop();
    }
    std::printf("%s|%s|%ld|%ld|%d|%lx\n", early.GetType(), early.GetPrimaryGroup(), early.GetCalls(), early.GetSubrs(),
                early.GetInclTime() - early.GetExclTime() >= 1990, early.GetProfileGroup());

    FunctionInfo planted("planted", "");
    planted.IncrNumCalls();
    planted.AddInclTime(5000);
    planted.AddExclTime(5000);
    planted.ExcludeTime(2000);
    planted.AddSumExclSqr(9e6);
    std::printf("%.0f %.3g %d\n", planted.GetExclTime(), planted.GetSumExclSqr(),
                FunctionInfo::FunctionDB[0][static_cast<size_t>(planted.GetFunctionId())] == &planted);
    std::printf("%s\n", FunctionInfo::FunctionDB[RtsLayer::myThread()][2]->GetName());

    RtsLayer::resetProfileGroup();
    RtsLayer::enableProfileGroup(TAU_FFT);
    std::printf("%lx %d", TauGroup_t(RtsLayer::ProfileMask), RtsLayer::isEnabled(TAU_IO));
    Profiler disabled(&early);
    RtsLayer::setAndParseProfileGroups("program", "i+m");
    std::printf(" %lx\n", TauGroup_t(RtsLayer::ProfileMask));
    std::printf("%d %d %d %d [%s] %d\n", RtsLayer::isCtorDtor("n::Grid<a::b>::Grid()"), RtsLayer::isCtorDtor("A::~A"),
                RtsLayer::isCtorDtor("AB::B()"), RtsLayer::isCtorDtor("main()"), RtsLayer::CheckNotNull(NULL),
                int(RtsLayer::Node));
}
#endif

int main(int argc, const char **argv)
{
    TAU_PROFILE_INIT(argc, argv);
    Grid<double, 3>().fill();
    mappings();
#ifdef PROFILING_ON
    classes();
#endif
    return argc > 1 && argv[1];
}
