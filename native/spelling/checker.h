// What each system's spell checker provides. Text is UTF-8, and every call is made on the main thread.
#pragma once

#include <string>
#include <vector>

namespace spelling {

// The languages that the person chose in the system's settings, best first.
std::vector<std::string> PreferredLanguages();

// Chooses the dictionary for the calls below. Returns false, and keeps the last one, if the language has none.
// Throws std::runtime_error if the system has no checker.
bool UseLanguage(const std::string& language);

bool IsCorrect(const std::string& word);

std::vector<std::string> Suggest(const std::string& word);

}  // namespace spelling
