#include "activity.h"

#include "context.h"
#include "kernels/base/clock.h"

const char *const activity_names[ACTIVITIES] = {"grinding", "leaves", "trees",  "gkr",
                                                "sumcheck", "host",   "waiting"};

static double counted_ms(const cubesum_context *context) {
    double total = context->comm->waited_ms;
    for (activity kind = 0; kind < ACTIVITY_HOST; kind++)
        total += context->spent.ms[kind];
    return total;
}

activity_span activity_begin(cubesum_context *context, activity kind) {
    activity_span span = {context, kind, .counted_before = counted_ms(context)};
    if (kind != ACTIVITY_HOST) {
        context->main->ops->open_span(activity_names[kind]);
        clock_lap_ms(&span.start);
    }
    return span;
}

void activity_end(activity_span *span) {
    cubesum_context *context = span->context;
    if (span->kind == ACTIVITY_HOST)
        return;
    double within = counted_ms(context) - span->counted_before;
    context->spent.ms[span->kind] += clock_lap_ms(&span->start) - within;
    context->main->ops->close_span();
}

activity_times activity_take_times(cubesum_context *context, double total_ms) {
    activity_times taken = context->spent;
    taken.ms[ACTIVITY_HOST] = total_ms - counted_ms(context);
    taken.ms[ACTIVITY_WAITING] = context->comm->waited_ms;
    context->spent = (activity_times){0};
    context->comm->waited_ms = 0;
    return taken;
}
