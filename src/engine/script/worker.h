#pragma once

namespace sluice::script {

/// If these are the arguments of a worker, serves as one and never returns. Every program that runs
/// scripts has to call it first thing.
void serve_if_worker(int argc, char** argv);

}  // namespace sluice::script
