#pragma once

// The binary formats behind `read_key_store`.

#include "net/core/key_store.h"

namespace sluice::net {

bool is_jks(Bytes content);
Result<KeyStore> read_jks(Bytes content, const StorePasswords& passwords);

bool is_pkcs12(Bytes content);
Result<KeyStore> read_pkcs12(Bytes content, const StorePasswords& passwords);

std::unexpected<Error> wrong_store_password(const StorePasswords& passwords);
std::unexpected<Error> wrong_key_password();

}  // namespace sluice::net
