/* The classes of TAU's first header. They are inline, so the library needs no C++ runtime, and in
 * a namespace, so that they cannot clash at link time with a program's own Profiler. */
#ifndef TARRY_PROFILE_TAU_CLASSES_H
#define TARRY_PROFILE_TAU_CLASSES_H

#include "TauSupport.h"

#include <pthread.h>
#include <sys/time.h>

extern "C++" {
#include <vector>

namespace tarry_tau
{
class FunctionInfo;
class Profiler;

/* RtsLayer::ProfileMask and RtsLayer::Node read and write the library's own values. */
struct MaskVariable {
    TARRY_TAU_METHOD operator TauGroup_t() const
    {
        return tarry_groups_enabled();
    }
    TARRY_TAU_METHOD MaskVariable &operator=(TauGroup_t mask)
    {
        tarry_groups_enable(mask);
        return *this &= mask;
    }
    TARRY_TAU_METHOD MaskVariable &operator|=(TauGroup_t mask)
    {
        tarry_groups_enable(mask);
        return *this;
    }
    TARRY_TAU_METHOD MaskVariable &operator&=(TauGroup_t mask)
    {
        tarry_groups_disable(~mask);
        return *this;
    }
};

struct NodeVariable {
    TARRY_TAU_METHOD operator int() const
    {
        return tarry_node();
    }
    TARRY_TAU_METHOD NodeVariable &operator=(int node)
    {
        tarry_set_node(node);
        return *this;
    }
};

/* FunctionDB[thread] lists every timer by its id, also those that macros made. It has no
 * constructor, so static constructors may use it. */
class FunctionTable
{
public:
    TARRY_TAU_METHOD inline std::vector<FunctionInfo *> &operator[](int thread) const;
    /* Lists `replacement` under this id, if `listed` is there now. */
    TARRY_TAU_METHOD static void replace(size_t id, const FunctionInfo *listed, FunctionInfo *replacement)
    {
        Locked lists;
        std::vector<FunctionInfo *> &all = lists[0];
        if (all.size() <= id)
            all.resize(id + 1);
        if (all[id] == listed)
            all[id] = replacement;
    }

private:
    /* List 0 is the master, and list T + 1 is thread T's copy. They outlive static destructors. */
    struct Locked {
        TARRY_TAU_METHOD Locked()
        {
            pthread_mutex_lock(mutex());
        }
        TARRY_TAU_METHOD ~Locked()
        {
            pthread_mutex_unlock(mutex());
        }
        TARRY_TAU_METHOD static pthread_mutex_t *mutex()
        {
            static pthread_mutex_t only = PTHREAD_MUTEX_INITIALIZER;
            return &only;
        }
        TARRY_TAU_METHOD std::vector<FunctionInfo *> &operator[](size_t index) const
        {
            typedef std::vector<FunctionInfo *> List;
            static std::vector<List *> &lists = *new std::vector<List *>;
            while (lists.size() <= index)
                lists.push_back(new List);
            return *lists[index];
        }
    };
};

/* A template's static members may be defined in a header. */
template <class Unused> struct RtsLayerData {
    static MaskVariable ProfileMask;
    static NodeVariable Node;
};
template <class Unused> MaskVariable RtsLayerData<Unused>::ProfileMask;
template <class Unused> NodeVariable RtsLayerData<Unused>::Node;

template <class Unused> struct FunctionInfoData {
    static FunctionTable FunctionDB;
};
template <class Unused> FunctionTable FunctionInfoData<Unused>::FunctionDB;

template <class Unused> struct ProfilerData {
    /* Each thread's innermost running Profiler object. */
    static Profiler *CurrentProfiler[TAU_MAX_THREADS];
};
template <class Unused> Profiler *ProfilerData<Unused>::CurrentProfiler[TAU_MAX_THREADS];

/* clang-format off */
namespace classes
{
class RtsLayer : public RtsLayerData<void>
{
public:
    TARRY_TAU_METHOD static int myNode() { return tarry_node(); }
    TARRY_TAU_METHOD static int myContext() { return tarry_context(); }
    TARRY_TAU_METHOD static int myThread() { return tarry_thread(); }
    TARRY_TAU_METHOD static int setMyNode(int node, int = 0) { tarry_set_node(node); return node; }
    TARRY_TAU_METHOD static int setMyContext(int context) { tarry_set_context(context); return context; }
    TARRY_TAU_METHOD static double getUSecD(int = 0)
    {
        timeval now;
        gettimeofday(&now, NULL);
        return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_usec);
    }

    TARRY_TAU_METHOD static TauGroup_t enableProfileGroup(TauGroup_t group) { return ProfileMask |= group; }
    TARRY_TAU_METHOD static TauGroup_t disableProfileGroup(TauGroup_t group) { return ProfileMask &= ~group; }
    TARRY_TAU_METHOD static TauGroup_t resetProfileGroup() { return ProfileMask = 0; }
    TARRY_TAU_METHOD static bool isEnabled(TauGroup_t group) { return (tarry_groups_enabled() & group) != 0; }
    TARRY_TAU_METHOD static int setAndParseProfileGroups(const char *, const char *list)
    {
        tarry_groups_select(list);
        return 1;
    }
    TARRY_TAU_METHOD static void ProfileInit(int argc, const void *argv) { tarry_tau_read_arguments(argc, argv); }

    /* The first name in a text such as "TAU_FIELD | TAU_USER1". */
    TARRY_TAU_METHOD static std::string PrimaryGroup(const char *groups)
    {
        groups += strspn(groups, " (");
        return std::string(groups, strcspn(groups, " |)"));
    }
    /* Whether a name such as "Grid<T>::Grid()" or "Grid::~Grid" is a constructor's or destructor's. */
    TARRY_TAU_METHOD static bool isCtorDtor(const char *name)
    {
        std::string plain;
        for (int depth = 0; *name && *name != '('; name++) {
            depth += *name == '<';
            if (!depth && *name != ' ' && *name != '~')
                plain += *name;
            depth -= depth && *name == '>';
        }
        size_t colons = plain.rfind("::");
        if (colons == std::string::npos)
            return false;
        std::string owner = "::" + plain.substr(0, colons);
        return owner.substr(owner.rfind("::")) == plain.substr(colons);
    }
    TARRY_TAU_METHOD static const char *CheckNotNull(const char *value) { return value ? value : "  "; }

    TARRY_TAU_METHOD static void TraceSendMsg(int tag, int node, int bytes) { Tau_trace_sendmsg(tag, node, bytes); }
    TARRY_TAU_METHOD static void TraceRecvMsg(int tag, int node, int bytes) { Tau_trace_recvmsg(tag, node, bytes); }
    TARRY_TAU_METHOD static int DumpEDF(int = 0) { return tarry_tau_write_edf(); }
    TARRY_TAU_METHOD static int SetEventCounter() { tarry_tau_no_effect("RtsLayer::SetEventCounter"); return 0; }
    TARRY_TAU_METHOD static double GetEventCounter() { tarry_tau_no_effect("RtsLayer::GetEventCounter"); return 0; }
};
} // namespace classes

/* A timer. Totals are of the calling thread unless another is named; times are microseconds. */
class FunctionInfo : public FunctionInfoData<void>
{
public:
    struct Text {
        TARRY_TAU_METHOD Text(const char *value) : chars(value) {}
        TARRY_TAU_METHOD Text(const std::string &value) : chars(value.c_str()) {}
        const char *chars;
    };

    TARRY_TAU_METHOD FunctionInfo(Text name, Text type, TauGroup_t group = TAU_DEFAULT, Text groupName = "TAU_DEFAULT")
        : Name(), Type(), GroupName(), FunctionId(), timer(), onStack()
    {
        tarry_timer_create(&timer, name.chars, type.chars, group, groupName.chars, 0);
        readLabels();
        FunctionTable::replace(static_cast<size_t>(FunctionId), NULL, this);
    }
    TARRY_TAU_METHOD FunctionInfo(const FunctionInfo &other)
        : Name(), Type(), GroupName(), FunctionId(), timer(other.timer), onStack() { readLabels(); }
    TARRY_TAU_METHOD FunctionInfo &operator=(const FunctionInfo &other)
    {
        FunctionTable::replace(static_cast<size_t>(FunctionId), this, NULL);
        timer = other.timer;
        readLabels();
        return *this;
    }
    TARRY_TAU_METHOD ~FunctionInfo() { FunctionTable::replace(static_cast<size_t>(FunctionId), this, NULL); }

    TARRY_TAU_METHOD const char *GetName() const { return Name.c_str(); }
    TARRY_TAU_METHOD const char *GetType() const { return Type.c_str(); }
    TARRY_TAU_METHOD const char *GetPrimaryGroup() const { return GroupName.c_str(); }
    TARRY_TAU_METHOD long GetFunctionId() const { return FunctionId; }
    TARRY_TAU_METHOD TauGroup_t GetProfileGroup() const { return timer->groups; }

    TARRY_TAU_METHOD long GetCalls(int thread = tarry_thread()) const { return totals(thread).calls; }
    TARRY_TAU_METHOD long GetSubrs(int thread = tarry_thread()) const { return totals(thread).child_calls; }
    TARRY_TAU_METHOD double GetExclTime(int thread = tarry_thread()) const { return totals(thread).exclusive; }
    TARRY_TAU_METHOD double GetInclTime(int thread = tarry_thread()) const { return totals(thread).inclusive; }
    TARRY_TAU_METHOD double GetSumExclSqr(int thread = tarry_thread()) const { return totals(thread).exclusive_squares; }

    TARRY_TAU_METHOD void IncrNumCalls(int = 0) { add(1, 0, 0, 0, 0); }
    TARRY_TAU_METHOD void IncrNumSubrs(int = 0) { add(0, 1, 0, 0, 0); }
    TARRY_TAU_METHOD void AddInclTime(double time, int = 0) { add(0, 0, time, 0, 0); }
    TARRY_TAU_METHOD void AddExclTime(double time, int = 0) { add(0, 0, 0, time, 0); }
    TARRY_TAU_METHOD void ExcludeTime(double time, int = 0) { add(0, 0, 0, -time, 0); }
    TARRY_TAU_METHOD void AddSumExclSqr(double square, int = 0) { add(0, 0, 0, 0, square); }

    /* Profiler objects keep this flag, but recursion is counted without it. */
    TARRY_TAU_METHOD bool GetAlreadyOnStack(int = 0) const { return __atomic_load_n(&onStack, __ATOMIC_RELAXED); }
    TARRY_TAU_METHOD void SetAlreadyOnStack(bool value, int = 0) { __atomic_store_n(&onStack, value, __ATOMIC_RELAXED); }

    std::string Name, Type, GroupName;
    long FunctionId;

private:
    friend class FunctionTable;
    friend class Profiler;

    TARRY_TAU_METHOD explicit FunctionInfo(tarry_timer *existing)
        : Name(), Type(), GroupName(), FunctionId(), timer(existing), onStack() { readLabels(); }
    TARRY_TAU_METHOD void readLabels()
    {
        tarry_timer_labels labels = tarry_timer_describe(timer);
        Name = labels.name;
        Type = labels.type;
        GroupName = classes::RtsLayer::PrimaryGroup(labels.group_name);
        FunctionId = labels.id;
    }
    TARRY_TAU_METHOD tarry_totals totals(int thread) const { return tarry_timer_totals(timer, thread, 0); }
    TARRY_TAU_METHOD void add(int calls, int childCalls, double inclusive, double exclusive, double squares)
    {
        tarry_totals amount = {calls, childCalls, inclusive, exclusive, squares};
        tarry_timer_add(timer, &amount);
    }

    tarry_timer *timer;
    bool onStack;
};

/* One call of a timer: from construction to destruction or, with `startStop`, from Start to Stop. */
class Profiler : public ProfilerData<void>
{
public:
    TARRY_TAU_METHOD explicit Profiler(FunctionInfo *function, TauGroup_t group = TAU_DEFAULT, bool startStop = false)
        : StartTime(), ThisFunction(function), ParentProfiler(), groups(group), depth(), scoped(!startStop), nested()
    {
        if (scoped)
            Start();
    }
    TARRY_TAU_METHOD ~Profiler()
    {
        if (scoped)
            Stop();
    }

    TARRY_TAU_METHOD void Start(int = 0)
    {
        if (!classes::RtsLayer::isEnabled(groups) || !tarry_timer_start(ThisFunction->timer) || depth++)
            return;
        StartTime = classes::RtsLayer::getUSecD();
        nested = ThisFunction->GetAlreadyOnStack();
        ThisFunction->SetAlreadyOnStack(true);
        ParentProfiler = makeCurrent(this);
    }
    TARRY_TAU_METHOD void Stop(int = 0)
    {
        if (!depth)
            return;
        tarry_timer_exit(ThisFunction->timer);
        if (--depth)
            return;
        ThisFunction->SetAlreadyOnStack(nested);
        makeCurrent(ParentProfiler);
    }
    TARRY_TAU_METHOD static int StoreData(int = 0) { tarry_dump(NULL); return 1; }
    TARRY_TAU_METHOD static void ProfileExit(const char *message = NULL, int = 0) { Tau_exit(message); }

    double StartTime;
    FunctionInfo *ThisFunction;
    Profiler *ParentProfiler;

private:
    Profiler(const Profiler &);
    void operator=(const Profiler &);

    /* Returns the one that was current. */
    TARRY_TAU_METHOD static Profiler *makeCurrent(Profiler *next)
    {
        int thread = tarry_thread();
        if (thread < 0 || thread >= TAU_MAX_THREADS)
            return NULL;
        Profiler *previous = CurrentProfiler[thread];
        CurrentProfiler[thread] = next;
        return previous;
    }

    TauGroup_t groups;
    int depth;
    bool scoped, nested;
};
/* clang-format on */

inline std::vector<FunctionInfo *> &FunctionTable::operator[](int thread) const
{
    Locked lists;
    std::vector<FunctionInfo *> &all = lists[0];
    for (unsigned id = 0; tarry_timer *timer = tarry_timer_by_id(id); id++) {
        if (all.size() <= id)
            all.push_back(NULL);
        if (!all[id])
            all[id] = new FunctionInfo(timer);
    }
    return lists[static_cast<size_t>(thread) + 1] = all;
}

namespace classes
{
using tarry_tau::FunctionInfo;
using tarry_tau::Profiler;
} // namespace classes
} // namespace tarry_tau

#ifndef TARRY_NO_SHORT_NAMES
using namespace tarry_tau::classes;
#endif
}

#endif
