#include "tests/support/fixtures.hpp"

#include <gtest/gtest.h>

#include <QApplication>

int main(int argument_count, char** arguments) {
    testing::InitGoogleTest(&argument_count, arguments);
    // No test may reach the network or the user's own folders.
    const eigenscope::test::ScratchFolder home;
    qputenv("HOME", home.path().c_str());
    qputenv("XDG_CACHE_HOME", (home / "cache").c_str());
    qputenv("XDG_CONFIG_HOME", (home / "config").c_str());
    qputenv("HF_HUB_CACHE", (home / "hub").c_str());
    qputenv("HF_HUB_OFFLINE", "1");
    qputenv("QT_QPA_PLATFORM", "offscreen");
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    // The offscreen platform warns about each window that it shows.
    qSetMessagePattern("%{if-critical}%{message}%{endif}%{if-fatal}%{message}%{endif}");
    const QApplication application(argument_count, arguments);
    return RUN_ALL_TESTS();
}
