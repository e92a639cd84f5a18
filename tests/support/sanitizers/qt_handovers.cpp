// Qt is not instrumented, so the thread sanitizer cannot see that work handed to a pool, or back to the GUI thread,
// comes after what its sender did. The linker routes our calls through these functions, which declare just that order.

#include <QtCore/qtsan_impl.h>

#include <QCoreApplication>
#include <QThreadPool>

namespace eigenscope::test {

using Start = void(QThreadPool*, QRunnable*, int);
using Wait = bool(QThreadPool*, QDeadlineTimer);
using Invoke = bool(QObject*, void*, Qt::ConnectionType, qsizetype, const void*, const void*, const void*);

Start qt_start asm("__real_" START);
Start declared_start asm("__wrap_" START);
Wait qt_wait asm("__real_" WAIT);
Wait declared_wait asm("__wrap_" WAIT);
Invoke qt_invoke asm("__real_" INVOKE);
Invoke declared_invoke asm("__wrap_" INVOKE);

namespace {

class DeclaredRunnable : public QRunnable {
public:
    DeclaredRunnable(QThreadPool* pool, QRunnable* work) : pool_(pool), work_(work) {}

    void run() override {
        QtTsan::futexAcquire(this);
        work_->run();
        delete work_;
        QtTsan::futexRelease(pool_);
    }

private:
    QThreadPool* pool_;
    QRunnable* work_;
};

/// `data` holds an event's receiver and the event. Returns false, so that it is delivered as usual.
bool before_delivery(void** data) {
    QtTsan::futexAcquire(data[0]);
    return false;
}

const bool watches_deliveries = QInternal::registerCallback(QInternal::EventNotifyCallback, before_delivery);

} // namespace

void declared_start(QThreadPool* pool, QRunnable* work, int priority) {
    auto* declared = new DeclaredRunnable(pool, work);
    QtTsan::futexRelease(declared);
    qt_start(pool, declared, priority);
}

bool declared_wait(QThreadPool* pool, QDeadlineTimer deadline) {
    const bool done = qt_wait(pool, deadline);
    QtTsan::futexAcquire(pool);
    return done;
}

bool declared_invoke(QObject* receiver, void* call, Qt::ConnectionType type, qsizetype count, const void* values,
                     const void* names, const void* types) {
    QtTsan::futexRelease(receiver);
    return qt_invoke(receiver, call, type, count, values, names, types);
}

} // namespace eigenscope::test
