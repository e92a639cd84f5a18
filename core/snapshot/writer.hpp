#pragma once

#include "core/base/gram.hpp"
#include "core/base/progress.hpp"
#include "core/store/run_folder.hpp"
#include "core/store/snapshot.hpp"

namespace eigenscope::snapshot {

/// Writes the snapshots of one run, whether it is trained, imported, recorded or an opened file.
class Writer {
public:
    /// `configuration` must outlive the writer. `form_gram` can take the Gram matrices to a GPU.
    Writer(store::RunFolder folder, const store::RunConfiguration& configuration, FormGram form_gram = {})
        : folder_(std::move(folder)), configuration_(configuration), form_gram_(std::move(form_gram)) {}

    /// Gives `snapshot` its predictions, and its spectra unless it has them, and writes it without the vectors that
    /// the run does not keep. CKA compares with `reference`, which may be the snapshot itself or null. It needs no
    /// model, so it may run on another thread beside training.
    void write(int step, store::Snapshot& snapshot, const store::Snapshot* reference, const Progress& progress) const;

private:
    store::Snapshot kept_parts(store::Snapshot snapshot) const;

    store::RunFolder folder_;
    const store::RunConfiguration& configuration_;
    FormGram form_gram_;
};

} // namespace eigenscope::snapshot
