// What both rivals share. Each line of standard input names a job, and the answer is its time.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

// Does a job once, and returns the seconds that count.
using Job = std::function<double()>;

inline std::vector<uint32_t> random_words(size_t count) {
    std::vector<uint32_t> words(count);
    std::generate(words.begin(), words.end(), std::mt19937(1));
    return words;
}

inline std::vector<float> fractions_of(const std::vector<uint32_t> &words) {
    std::vector<float> fractions;
    for (uint32_t word : words) fractions.push_back(float(word >> 8) / (1 << 24));
    return fractions;
}

// Keys in runs of this length, on average.
inline std::vector<uint32_t> runs_of(std::vector<uint32_t> words, uint32_t length) {
    uint32_t key = 0;
    for (uint32_t &word : words) word = key += word % length == 0;
    return words;
}

// On the host's clock, as clbind is timed. `work` waits for the device.
inline double seconds_of(const std::function<void()> &work) {
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Answers with the best of three, or with an empty line for a job that it lacks.
inline void serve(const std::map<std::string, Job> &jobs) {
    for (std::string name; std::getline(std::cin, name); std::cout << std::endl)
        if (auto job = jobs.find(name); job != jobs.end())
            std::cout << std::min({job->second(), job->second(), job->second()});
}
