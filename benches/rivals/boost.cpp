// Boost.Compute's times. Arguments: the count of items, and the device's name.
#define CL_TARGET_OPENCL_VERSION 120
#include "serve.hpp"
#include <boost/compute.hpp>
#include <chrono>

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

    auto timed = [&](std::function<void()> work, bool needs_keys = false) -> Job {
        return [&, work, needs_keys] {
            if (needs_keys) bc::copy(words.begin(), words.end(), out.begin(), queue);
            queue.finish();
            auto start = std::chrono::steady_clock::now();
            work();
            queue.finish();
            return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        };
    };
    float total;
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
        {"sort", timed([&] { bc::sort(out.begin(), out.end(), queue); }, true)},
        {"sort_pairs", timed([&] { bc::stable_sort_by_key(out.begin(), out.end(), values.begin(), queue); }, true)},
        {"axpy", timed([&] { bc::transform(x.begin(), x.end(), y.begin(), y.begin(), 0.5f * _1 + _2, queue); })},
    });
}
