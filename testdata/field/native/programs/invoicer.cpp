// Turns made-up orders into signed, compressed invoices. The argument plants one problem: write, stat, deflate, pattern or lock.
#define PCRE2_CODE_UNIT_WIDTH 8
#include <fcntl.h>
#include <openssl/evp.h>
#include <pcre2.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#define STAGE __attribute__((noinline))

namespace billing {

std::string plant;

struct Line {
    std::string sku;
    long cents;
};
using Order = std::vector<Line>;

void require(bool ok) {
    if (!ok) std::abort();
}

STAGE void nextOrder(Order &order, unsigned &seed) {
    order.resize(120);
    for (Line &line : order) {
        line.sku = "AB-" + std::to_string(1000 + rand_r(&seed) % 9000);
        line.cents = rand_r(&seed) % 90000;
    }
}

STAGE long validSkus(const Order &order) {
    auto compile = [] {
        int error = 0;
        PCRE2_SIZE offset = 0;
        return pcre2_compile(reinterpret_cast<PCRE2_SPTR>("^(?:AB|CD|EF)-[0-9]{4}(?:/[a-z]{2})?$"), PCRE2_ZERO_TERMINATED, 0, &error, &offset, nullptr);
    };
    static pcre2_code *const shared = compile();
    thread_local pcre2_match_data *const match = pcre2_match_data_create(1, nullptr);
    const bool fresh = plant == "pattern";
    long valid = 0;
    for (const Line &line : order) {
        pcre2_code *code = fresh ? compile() : shared;
        valid += pcre2_match(code, reinterpret_cast<PCRE2_SPTR>(line.sku.data()), line.sku.size(), 0, 0, match, nullptr) > 0;
        if (fresh) pcre2_code_free(code);
    }
    return valid;
}

STAGE void sortLines(Order &order) {
    std::sort(order.begin(), order.end(), [](const Line &a, const Line &b) { return a.sku < b.sku; });
}

STAGE long tax(const Order &order) {
    const bool watch = plant == "stat";
    long total = 0;
    for (const Line &line : order) {
        struct stat rates {};
        if (watch) require(stat("/etc/os-release", &rates) == 0);
        for (long band = 1; band <= 24; band++) total += line.cents * band / (97 + band + total % 3);
    }
    return total;
}

STAGE long discounts(const Order &order) {
    long pairs = 0;
    for (size_t i = 0; i < order.size(); i++)
        for (size_t j = 0; j < i; j++) pairs += (order[i].cents + order[j].cents) % 100 == 0;
    return pairs;
}

STAGE size_t groupByShelf(const Order &order) {
    std::map<std::string, long> shelves;
    for (const Line &line : order) shelves[line.sku.substr(0, 5)] += line.cents;
    return shelves.size();
}

STAGE void render(const Order &order, std::string &text) {
    text.clear();
    for (const Line &line : order) {
        std::array<char, 64> row{};
        text.append(row.data(), std::snprintf(row.data(), row.size(), "%-12s %8ld.%02ld\n", line.sku.c_str(), line.cents / 100, line.cents % 100));
    }
}

STAGE long checkDigits(const std::string &text) {
    long rest = 0;
    for (char c : text) rest = (rest * 100 + c) % 97;
    return rest;
}

STAGE long sign(const std::string &text) {
    static EVP_MD *const algorithm = EVP_MD_fetch(nullptr, "SHA3-256", nullptr);
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    require(EVP_Digest(text.data(), text.size(), digest.data(), nullptr, algorithm, nullptr) == 1);
    return digest[0];
}

STAGE long packLabels(std::string &text) {
    thread_local z_stream stream{};
    const bool fresh = plant == "deflate";
    std::array<unsigned char, 256> packed{};
    for (size_t label = 0; label < (fresh ? 12 : 1); label++) {
        if (stream.state == nullptr) require(deflateInit2(&stream, 1, Z_DEFLATED, 15, fresh ? 9 : 4, Z_DEFAULT_STRATEGY) == Z_OK);
        stream.next_in = reinterpret_cast<Bytef *>(&text[label * 25]);
        stream.avail_in = 8;
        stream.next_out = packed.data();
        stream.avail_out = packed.size();
        require(deflate(&stream, Z_FINISH) == Z_STREAM_END);
        require((fresh ? deflateEnd(&stream) : deflateReset(&stream)) == Z_OK);
    }
    return packed[4];
}

STAGE void spool(int file, const std::string &text) {
    const size_t piece = plant == "write" ? 25 : text.size();
    for (size_t at = 0; at < text.size(); at += piece) require(write(file, &text[at], std::min(piece, text.size() - at)) > 0);
    require(lseek(file, 0, SEEK_SET) == 0);
}

STAGE void countSales(const Order &order) {
    static std::mutex mutex;
    static std::array<long, 64> sales;
    const int rounds = plant == "lock" ? 40 : 1;
    for (int round = 0; round < rounds; round++)
        for (const Line &line : order) {
            const std::lock_guard<std::mutex> guard(mutex);
            sales[(line.cents + round) % sales.size()]++;
        }
}

STAGE void work(unsigned seed) {
    const int file = open(".", O_TMPFILE | O_WRONLY, 0600);
    require(file >= 0);
    Order order;
    std::string text;
    long sum = 0;
    for (auto end = std::chrono::steady_clock::now() + std::chrono::seconds(3); std::chrono::steady_clock::now() < end;) {
        nextOrder(order, seed);
        sortLines(order);
        render(order, text);
        sum += validSkus(order) + tax(order) + discounts(order) + static_cast<long>(groupByShelf(order));
        sum += checkDigits(text) + sign(text) + packLabels(text);
        spool(file, text);
        countSales(order);
    }
    close(file);
    std::printf("%ld\n", sum);
}

}  // namespace billing

int main(int argc, char **argv) {
    billing::plant = argc > 1 ? argv[1] : "";
    std::vector<std::thread> workers;
    for (unsigned i = 0; i < (billing::plant == "lock" ? 4 : 1); i++) workers.emplace_back(billing::work, i);
    for (std::thread &worker : workers) worker.join();
}
