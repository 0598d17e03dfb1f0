/* Stream capture, and the graphs that come of it. */
#include "cases.h"

#include <pthread.h>
#include <stdio.h>

enum { NODES = 3 };
#define NODE_NS MILLISECONDS(1)

static CUgraphExec end_capture(CUstream stream)
{
    CUgraph graph;
    CUgraphExec executable;
    size_t nodes = 0;
    /* Error 901 here means that a call of the backend broke the capture. */
    CHECK(cuStreamEndCapture(stream, &graph));
    CHECK(cuGraphGetNodes(graph, NULL, &nodes));
    REQUIRE(nodes == NODES, "the graph has other nodes than the kernels that were captured");
    CHECK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    return executable;
}

static void replay(CUgraphExec graph, const char *row, unsigned launches, unsigned first_slot, CUstream stream)
{
    struct times nodes = {0};
    close_gate(stream, GATE_NS);
    for (unsigned launch = 0; launch < launches; launch++)
        CHECK(cuGraphLaunch(graph, stream));
    CHECK(cuCtxSynchronize());
    read_times(&nodes, first_slot, NODES);
    expect_launches(row, launches);
    /* The first launch also uploads the graph, so only the shortest is held against the timer. */
    expect_time("gpu", row, "min_ns", nodes.total_ns, NODES + 1, 0);
}

static void *harvest_with_work_under_way(void *unused)
{
    REQUIRE(harvest() == RANGEKEEPER_MORE, "no timed work was under way during the capture, so it shows nothing");
    return unused;
}

/* In each mode, events are queried during the capture: by its thread, by another, and by the harvester. */
void capture_case(void)
{
    const struct {
        CUstreamCaptureMode mode;
        const char *row;
    } captures[] = {
        {CU_STREAM_CAPTURE_MODE_GLOBAL, "global mode"},
        {CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, "thread-local mode"},
        {CU_STREAM_CAPTURE_MODE_RELAXED, "relaxed mode"},
    };
    CUstream captured = new_stream(), busy = new_stream();
    for (int index = 0; index < 3; index++) {
        pthread_t other;
        printf("note\tcapturing in %s\n", captures[index].row);
        close_gate(busy, 3 * GATE_NS);
        CHECK(cuStreamBeginCapture_v2(captured, captures[index].mode));
        unsigned first_slot = spin(SPIN_A, captured, NODE_NS);
        harvest_with_work_under_way(NULL);
        spin(SPIN_A, captured, NODE_NS);
        REQUIRE(pthread_create(&other, NULL, harvest_with_work_under_way, NULL) == 0, "no thread");
        pthread_join(other, NULL);
        /* Longer than the harvester ever sleeps. */
        sleep_ns(MILLISECONDS(150));
        spin(SPIN_A, captured, NODE_NS);
        CUgraphExec graph = end_capture(captured);
        CHECK(cuCtxSynchronize());
        REQUIRE(rangekeeper_cuda_name_graph(graph, captures[index].row) == RANGEKEEPER_OK, "the graph got no name");
        replay(graph, captures[index].row, 3, first_slot, captured);
    }
    expect_exactly("health", "", "gpu_launches_captured", 3 * NODES);
}

/* The first launch of all is captured. The second graph may get the handle of the first. */
void graphs_case(void)
{
    const char *const rows[] = {"graph 1", "graph 2"};
    CUstream stream = new_stream();
    for (unsigned index = 0; index < 2; index++) {
        CHECK(cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
        unsigned first_slot = spin(SPIN_A, stream, NODE_NS);
        spin(SPIN_B, stream, NODE_NS);
        spin(SPIN_C, stream, (1 + 4 * index) * NODE_NS);
        CUgraphExec graph = end_capture(stream);
        replay(graph, rows[index], 10 + index, first_slot, stream);
        CHECK(cuGraphExecDestroy(graph));
    }
    expect_exactly("health", "", "gpu_launches_captured", 2 * NODES);
}
