// Spelling on Linux. Enchant is loaded at run time, so the addon builds and loads where it is not installed.
#include <dlfcn.h>
#include <sys/types.h>

#include <map>
#include <stdexcept>

#include "checker.h"

namespace spelling {
namespace {

struct Broker;
struct Dictionary;

void* OpenLibrary() {
  void* library = dlopen("libenchant-2.so.2", RTLD_NOW);
  if (!library) throw std::runtime_error(dlerror());
  return library;
}

// The library and its dictionaries stay open until the helper process ends.
struct Enchant {
  void* library = OpenLibrary();

  template <typename Function>
  Function* Find(const char* name) {
    void* symbol = dlsym(library, name);
    if (!symbol) throw std::runtime_error(std::string("Enchant lacks ") + name);
    return reinterpret_cast<Function*>(symbol);
  }

  using Request = Dictionary*(Broker*, const char*);
  using Check = int(Dictionary*, const char*, ssize_t);
  using Guess = char**(Dictionary*, const char*, ssize_t, size_t*);
  using FreeList = void(Dictionary*, char**);

  Request* request = Find<Request>("enchant_broker_request_dict");
  Check* check = Find<Check>("enchant_dict_check");
  Guess* guess = Find<Guess>("enchant_dict_suggest");
  FreeList* freeList = Find<FreeList>("enchant_dict_free_string_list");
  Broker* broker = Find<Broker*()>("enchant_broker_init")();

  std::map<std::string, Dictionary*> dictionaries;
  Dictionary* current = nullptr;
};

Enchant& Loaded() {
  static Enchant enchant;
  return enchant;
}

}  // namespace

// Linux keeps them in the environment, which the caller reads.
std::vector<std::string> PreferredLanguages() { return {}; }

bool UseLanguage(const std::string& language) {
  Enchant& enchant = Loaded();
  Dictionary*& dictionary = enchant.dictionaries[language];
  if (!dictionary) dictionary = enchant.request(enchant.broker, language.c_str());
  if (dictionary) enchant.current = dictionary;
  return dictionary != nullptr;
}

bool IsCorrect(const std::string& word) {
  Enchant& enchant = Loaded();
  // Below zero means that it could not tell, which is no reason to mark the word.
  return enchant.check(enchant.current, word.data(), word.size()) <= 0;
}

std::vector<std::string> Suggest(const std::string& word) {
  Enchant& enchant = Loaded();
  size_t count = 0;
  char** list = enchant.guess(enchant.current, word.data(), word.size(), &count);
  if (!list) return {};
  std::vector<std::string> suggestions(list, list + count);
  enchant.freeList(enchant.current, list);
  return suggestions;
}

}  // namespace spelling
