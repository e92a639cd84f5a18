#include "tests/support/fixtures.hpp"

#include <gtest/gtest.h>

#include <QApplication>
#include <QThreadPool>

int main(int argument_count, char** arguments) {
    testing::InitGoogleTest(&argument_count, arguments);
    // No test may reach the network or the user's own folders.
    const eigenscope::test::ScratchFolder home;
    qputenv("HOME", home.path().c_str());
    for (const char* name : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "HF_HUB_CACHE"}) {
        qputenv(name, (home / name).c_str());
    }
    qputenv("HF_HUB_OFFLINE", "1");
    qputenv("OMP_NUM_THREADS", "1");
    qputenv("QT_QPA_PLATFORM", "offscreen");
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    QCoreApplication::setOrganizationName("eigenscope");
    // The offscreen platform warns about each window that it shows.
    qSetMessagePattern("%{if-critical}%{message}%{endif}%{if-fatal}%{message}%{endif}");
    const QApplication application(argument_count, arguments);
    const int status = RUN_ALL_TESTS();
    QThreadPool::globalInstance()->waitForDone();
    return status;
}
