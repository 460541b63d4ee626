# Puts the OpenAPI file inside the binary.

set(openapi_file "${PROJECT_SOURCE_DIR}/docs/openapi.yaml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${openapi_file}")
file(READ "${openapi_file}" openapi_text)
file(CONFIGURE OUTPUT "${wire_output}/server/openapi.inc" CONTENT [[R"openapi(@openapi_text@)openapi"]] @ONLY)
