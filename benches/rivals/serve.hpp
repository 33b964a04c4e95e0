// What both rivals share. Each line of standard input names a job, and the answer is its time.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <iostream>
#include <map>
#include <random>
#include <string>
#include <vector>

// Does a job once, and returns the seconds that count.
using Job = std::function<double()>;

inline std::vector<uint32_t> random_words(size_t count) {
    std::vector<uint32_t> words(count);
    std::generate(words.begin(), words.end(), std::minstd_rand(1));
    for (uint32_t &word : words) word = (word ^ word >> 15) * 2654435761u;
    return words;
}

inline std::vector<float> fractions_of(const std::vector<uint32_t> &words) {
    std::vector<float> fractions;
    for (uint32_t word : words) fractions.push_back(float(word >> 8) / (1 << 24));
    return fractions;
}

// Answers with the best of three, or with an empty line for a job that it lacks.
inline void serve(const std::map<std::string, Job> &jobs) {
    for (std::string name; std::getline(std::cin, name); std::cout << std::endl)
        if (auto job = jobs.find(name); job != jobs.end())
            std::cout << std::min({job->second(), job->second(), job->second()});
}
