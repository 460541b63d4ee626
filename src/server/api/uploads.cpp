#include "server/api/uploads.h"

#include <algorithm>

namespace sluice::server {

Uploads::Ticket::Ticket(Uploads& uploads, Owner owner)
    : uploads_(uploads), owner_(std::move(owner)), id_(std::to_string(++uploads.last_id_)) {
  const std::scoped_lock lock(uploads_.mutex_);
  uploads_.tickets_.push_back(this);
}

Uploads::Ticket::~Ticket() {
  const std::scoped_lock lock(uploads_.mutex_);
  uploads_.tickets_.remove(this);
}

bool Uploads::cancel(const Owner& owner, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(tickets_, id, &Ticket::id_);
  if (found == tickets_.end() || (*found)->owner_ != owner) return false;
  (*found)->cancelled_ = true;
  return true;
}

}  // namespace sluice::server
