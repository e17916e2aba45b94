# Builds the addons for node-gyp. native/CMakeLists.txt says the same for cmake-js.
{
  "target_defaults": {
    "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
    "defines": ["NAPI_VERSION=8", "NAPI_CPP_EXCEPTIONS"],
    "cflags_cc": ["-fvisibility=hidden"],
    "cflags_cc!": ["-fno-exceptions"],
    "xcode_settings": {
      "GCC_ENABLE_CPP_EXCEPTIONS": "YES",
      "GCC_SYMBOLS_PRIVATE_EXTERN": "YES",
      "MACOSX_DEPLOYMENT_TARGET": "11.0",
    },
  },
  "targets": [
    {
      "target_name": "spelling",
      "sources": ["native/spelling/addon.cc"],
      "conditions": [
        ["OS=='mac'", {
          "sources": ["native/spelling/appkit.mm"],
          "libraries": ["-framework AppKit"],
        }, {
          "sources": ["native/spelling/enchant.cc"],
          "libraries": ["-ldl"],
        }],
      ],
    },
  ],
  "conditions": [
    ["OS=='mac'", {
      "targets": [
        {
          "target_name": "power",
          "sources": ["native/power/addon.cc"],
          "libraries": ["-framework IOKit", "-framework CoreFoundation"],
        },
      ],
    }],
  ],
}
