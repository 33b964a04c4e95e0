// Boost.Compute's times. Arguments: the count of items, and the device's name.
#define CL_TARGET_OPENCL_VERSION 120
#include "serve.hpp"
#include <boost/compute.hpp>

namespace bc = boost::compute;

int main(int, char **arguments) {
    size_t n = std::stoul(arguments[1]);
    bc::device device;
    for (bc::device &other : bc::system::devices())
        if (other.name().find(arguments[2]) != std::string::npos) device = other;
    bc::context context(device);
    bc::command_queue queue(context, device);
    auto host = random_words(n);
    auto fractions = fractions_of(host);
    bc::vector<uint32_t> words(host.begin(), host.end(), queue), out(words, queue), values(words, queue);
    bc::vector<float> x(fractions.begin(), fractions.end(), queue), y(x, queue), result(1, context);
    auto runs = runs_of(host, 16), short_runs = runs_of(host, 2);
    bc::vector<uint32_t> keys(runs.begin(), runs.end(), queue), twos(short_runs.begin(), short_runs.end(), queue);
    bc::vector<uint32_t> order(n, context);
    bc::iota(order.begin(), order.end(), 0u, queue);
    bc::sort_by_key(out.begin(), out.end(), order.begin(), queue);
    bc::vector<bc::float4_> bounds(n, context);
    BOOST_COMPUTE_FUNCTION(bc::float4_, around, (float x), { return (float4)(x); });
    BOOST_COMPUTE_FUNCTION(bc::float4_, around_both, (bc::float4_ a, bc::float4_ b), {
        return (float4)(fmin(a.lo, b.lo), fmax(a.hi, b.hi));
    });
    BOOST_COMPUTE_FUNCTION(uint32_t, plus, (uint32_t a, uint32_t b), { return a + b; });
    BOOST_COMPUTE_FUNCTION(bool, is_odd, (uint32_t x), { return x & 1; });
    bc::transform(x.begin(), x.end(), bounds.begin(), around, queue);
    bc::threefry_engine<> engine(queue);
    bc::uniform_real_distribution<float> distribution;

    auto timed = [&](std::function<void()> work, bool needs_keys = false) -> Job {
        return [&, work, needs_keys] {
            if (needs_keys) bc::copy(words.begin(), words.end(), out.begin(), queue);
            queue.finish();
            return seconds_of([&] { work(), queue.finish(); });
        };
    };
    float total;
    bc::float4_ all_bounds;
    using bc::lambda::_1, bc::lambda::_2;
    serve({
        {"sum", timed([&] { bc::reduce(x.begin(), x.end(), &total, queue); })},
        // This is Boost's fastest way: `inner_product` takes seconds on a GPU.
        {"dot", timed([&] {
             bc::transform_reduce(x.begin(), x.end(), y.begin(), result.begin(), bc::multiplies<float>(), bc::plus<float>(), queue);
         })},
        {"argmin", timed([&] { bc::min_element(x.begin(), x.end(), queue); })},
        {"inclusive_scan", timed([&] { bc::inclusive_scan(words.begin(), words.end(), out.begin(), queue); })},
        {"exclusive_scan", timed([&] { bc::exclusive_scan(words.begin(), words.end(), out.begin(), queue); })},
        {"map_reduce", timed([&] { bc::transform_reduce(x.begin(), x.end(), &total, _1 * _1, bc::plus<float>(), queue); })},
        {"reduce_struct", timed([&] { bc::reduce(bounds.begin(), bounds.end(), &all_bounds, around_both, queue); })},
        {"scan_with_operator", timed([&] { bc::inclusive_scan(words.begin(), words.end(), out.begin(), plus, queue); })},
        {"filter", timed([&] { bc::copy_if(words.begin(), words.end(), out.begin(), is_odd, queue); })},
        {"reduce_by_key", timed([&] { bc::reduce_by_key(keys.begin(), keys.end(), x.begin(), out.begin(), y.begin(), queue); })},
        {"reduce_by_key_in_twos", timed([&] { bc::reduce_by_key(twos.begin(), twos.end(), x.begin(), out.begin(), y.begin(), queue); })},
        {"map", timed([&] { bc::transform(x.begin(), x.end(), y.begin(), _1 * _1, queue); })},
        {"gather", timed([&] { bc::gather(order.begin(), order.end(), x.begin(), y.begin(), queue); })},
        {"scatter", timed([&] { bc::scatter(x.begin(), x.end(), order.begin(), y.begin(), queue); })},
        {"uniform", timed([&] { distribution.generate(y.begin(), y.end(), engine, queue); })},
        {"sort", timed([&] { bc::sort(out.begin(), out.end(), queue); }, true)},
        {"sort_pairs", timed([&] { bc::stable_sort_by_key(out.begin(), out.end(), values.begin(), queue); }, true)},
        {"axpy", timed([&] { bc::transform(x.begin(), x.end(), y.begin(), y.begin(), 0.5f * _1 + _2, queue); })},
    });
}
