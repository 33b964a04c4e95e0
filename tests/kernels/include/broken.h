#define HALVE(x) ((x) / missing_two)

TYPE halve(TYPE x) {
    return HALVE(x);
}
