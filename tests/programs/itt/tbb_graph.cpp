// A oneTBB flow graph with one node of most kinds. It knows nothing of Tarry.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <thread>
#include <vector>

using namespace oneapi::tbb::flow;
using oneapi::tbb::profiling::set_name;

static const int MESSAGES = 10;

struct Twice : composite_node<std::tuple<int>, std::tuple<int>> {
    function_node<int, int> first, second;

    explicit Twice(graph &owner)
        : composite_node(owner), first(owner, unlimited, [](int x) { return x + 1; }),
          second(owner, unlimited, [](int x) { return x + 1; })
    {
        make_edge(first, second);
        set_external_ports(input_ports_type(first), output_ports_type(second));
    }
};

__attribute__((noinline)) int run_graph()
{
    graph g;
    int next = 0, sum = 0;
    std::vector<std::thread> outside;

    input_node<int> source(g, [&](oneapi::tbb::flow_control &control) {
        if (next == MESSAGES)
            control.stop();
        return next++;
    });
    queue_node<int> queue(g);
    function_node<int, int> slow(g, serial, [](int x) {
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
        return x;
    });
    Twice twice(g);
    function_node<int, int> hidden(g, serial, [](int x) { return x; });
    async_node<int, int> offload(g, serial, [&](int x, async_node<int, int>::gateway_type &gateway) {
        gateway.reserve_wait();
        outside.emplace_back([x, &gateway] {
            gateway.try_put(x);
            gateway.release_wait();
        });
    });
    join_node<std::tuple<int, int>> join(g);
    function_node<std::tuple<int, int>> sink(
        g, serial, [&](std::tuple<int, int> pair) { sum += std::get<0>(pair) + std::get<1>(pair); });
    twice.add_nodes(hidden);

    set_name(g, "demo");
    set_name(source, "source");
    set_name(slow, "slow");
    set_name(twice, "twice");
    set_name(twice.first, "first");
    set_name(twice.second, "second");
    set_name(hidden, "hidden");
    set_name(offload, "offload");
    set_name(join, "join");
    set_name(sink, "sink");

    make_edge(source, queue);
    make_edge(queue, slow);
    make_edge(slow, twice);
    make_edge(slow, offload);
    make_edge(slow, hidden);
    remove_edge(slow, hidden);
    make_edge(twice, input_port<0>(join));
    make_edge(offload, input_port<1>(join));
    make_edge(join, sink);
    source.activate();
    g.wait_for_all();
    for (std::thread &thread : outside)
        thread.join();
    return sum;
}

// Each of these lies where the one before it did.
static void run_small_graph()
{
    graph g;
    function_node<int> only(g, serial, [](int) {});
    only.try_put(0);
    g.wait_for_all();
}

int main()
{
    oneapi::tbb::global_control threads(oneapi::tbb::global_control::max_allowed_parallelism, 3);
    std::atomic<int> items(0);
    oneapi::tbb::parallel_for(0, 100, [&](int) { items++; });
    std::printf("%d %d\n", run_graph(), items.load());
    for (int i = 0; i < 3; i++)
        run_small_graph();
}
