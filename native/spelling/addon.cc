// Gives JavaScript the system's spell checker. ../spelling.ts is its only caller.
#include <napi.h>

#include <stdexcept>

#include "checker.h"

namespace {

std::string Text(const Napi::CallbackInfo& call, size_t index) {
  if (!call[index].IsString()) throw Napi::TypeError::New(call.Env(), "Expected a string.");
  return call[index].As<Napi::String>();
}

Napi::Array List(Napi::Env env, const std::vector<std::string>& texts) {
  Napi::Array list = Napi::Array::New(env, texts.size());
  for (uint32_t index = 0; index < texts.size(); index++) list.Set(index, texts[index]);
  return list;
}

bool UseLanguage(const Napi::CallbackInfo& call) {
  const std::string language = Text(call, 0);
  try {
    return !language.empty() && spelling::UseLanguage(language);
  } catch (const std::runtime_error& error) {
    throw Napi::Error::New(call.Env(), error.what());
  }
}

// Reads (language, word). The checkers take C strings, so an empty word or one with a NUL is not passed on.
bool ReadWord(const Napi::CallbackInfo& call, std::string& word) {
  if (!UseLanguage(call)) throw Napi::Error::New(call.Env(), "The language has no dictionary.");
  word = Text(call, 1);
  return !word.empty() && word.find('\0') == std::string::npos;
}

Napi::Value PreferredLanguages(const Napi::CallbackInfo& call) {
  return List(call.Env(), spelling::PreferredLanguages());
}

Napi::Value HasDictionary(const Napi::CallbackInfo& call) {
  return Napi::Boolean::New(call.Env(), UseLanguage(call));
}

Napi::Value IsCorrect(const Napi::CallbackInfo& call) {
  std::string word;
  return Napi::Boolean::New(call.Env(), !ReadWord(call, word) || spelling::IsCorrect(word));
}

Napi::Value Suggest(const Napi::CallbackInfo& call) {
  std::string word;
  return List(call.Env(), ReadWord(call, word) ? spelling::Suggest(word) : std::vector<std::string>());
}

Napi::Object Initialize(Napi::Env env, Napi::Object exports) {
  exports.Set("preferredLanguages", Napi::Function::New(env, PreferredLanguages));
  exports.Set("hasDictionary", Napi::Function::New(env, HasDictionary));
  exports.Set("isCorrect", Napi::Function::New(env, IsCorrect));
  exports.Set("suggest", Napi::Function::New(env, Suggest));
  return exports;
}

}  // namespace

NODE_API_MODULE(spelling, Initialize)
