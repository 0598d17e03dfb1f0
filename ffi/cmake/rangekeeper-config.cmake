# find_package(rangekeeper) gives those of these targets that the prefix was built with:
#
#   rangekeeper::rangekeeper  starts itself
#   rangekeeper::strict       is polled by the application, and sets NVTX_NO_IMPL
#   rangekeeper::shared       is for plugins
#   rangekeeper::cuda         adds GPU times to one of the others

if(CMAKE_VERSION VERSION_LESS 3.18)
  set(rangekeeper_FOUND FALSE)
  set(rangekeeper_NOT_FOUND_MESSAGE "Rangekeeper needs CMake 3.18 or later")
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.18...3.25)

# rangekeeper::${name} is a file of lib. It is followed on the link line by the other arguments.
function(_rangekeeper_import name type file)
  add_library(rangekeeper::${name} ${type} IMPORTED ${_rangekeeper_scope})
  set_target_properties(rangekeeper::${name} PROPERTIES
    IMPORTED_LOCATION "${prefix}/lib/${file}"
    INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include"
    INTERFACE_LINK_LIBRARIES "${ARGN}")
endfunction()

# The targets name what the linker scripts in lib name, and not the scripts. So CMake relinks when a
# runtime changes, and neither mold nor CUDA's device linker has a script to stumble over.
function(_rangekeeper_import_all)
  get_filename_component(prefix "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.." REALPATH)
  set(lib "${prefix}/lib")
  set(system "")

  if(EXISTS "${lib}/librangekeeper_runtime.a")
    set(system pthread dl)
    _rangekeeper_import(_runtime STATIC librangekeeper_runtime.a ${system})
    _rangekeeper_import(rangekeeper UNKNOWN rangekeeper_pull.o rangekeeper::_runtime)

    _rangekeeper_import(_shared_runtime SHARED librangekeeper_shared_runtime.so.1)
    set_property(TARGET rangekeeper::_shared_runtime PROPERTY IMPORTED_SONAME librangekeeper_shared_runtime.so.1)
    _rangekeeper_import(_shared_hook STATIC librangekeeper_shared_hook.a rangekeeper::_shared_runtime)
    _rangekeeper_import(shared UNKNOWN rangekeeper_pull.o rangekeeper::_shared_hook)
  endif()

  if(EXISTS "${lib}/librangekeeper_strict_runtime.a")
    _rangekeeper_import(_strict_runtime STATIC librangekeeper_strict_runtime.a ${system})
    _rangekeeper_import(strict UNKNOWN rangekeeper_pull.o rangekeeper::_strict_runtime)
  else()
    _rangekeeper_import(strict STATIC librangekeeper_strict.a)
  endif()
  set_property(TARGET rangekeeper::strict PROPERTY INTERFACE_COMPILE_DEFINITIONS NVTX_NO_IMPL)

  if(EXISTS "${lib}/librangekeeper_cuda.a")
    # The archive must follow the static libraries that call CUDA, and the shared runtime, whose GPU
    # part it would otherwise duplicate. CMake lists dependencies level by level, so it lies deep.
    _rangekeeper_import(_cuda_0 STATIC librangekeeper_cuda.a ${system})
    set(below rangekeeper::_cuda_0)
    foreach(name _cuda_1 _cuda_2 _cuda_3 _cuda_4 _cuda_5 _cuda_6 _cuda_7 cuda)
      add_library(rangekeeper::${name} INTERFACE IMPORTED ${_rangekeeper_scope})
      set_property(TARGET rangekeeper::${name} PROPERTY INTERFACE_LINK_LIBRARIES ${below})
      set(below rangekeeper::${name})
    endforeach()
    file(STRINGS "${lib}/rangekeeper_cuda.wrap" flags)
    # The wrappers then also follow a shared CUDA library, which the linker must not have dropped.
    list(APPEND flags "-Wl,--no-as-needed")
    list(TRANSFORM flags REPLACE "^-Wl,(.*)" "$<HOST_LINK:LINKER:\\1>")
    set_target_properties(rangekeeper::cuda PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include"
      INTERFACE_LINK_OPTIONS "${flags}")
  endif()
endfunction()

if(NOT TARGET rangekeeper::strict)
  _rangekeeper_import_all()
endif()

foreach(_rangekeeper_component IN LISTS rangekeeper_FIND_COMPONENTS)
  if(TARGET rangekeeper::${_rangekeeper_component})
    set(rangekeeper_${_rangekeeper_component}_FOUND TRUE)
  elseif(rangekeeper_FIND_REQUIRED_${_rangekeeper_component})
    set(rangekeeper_FOUND FALSE)
    set(rangekeeper_NOT_FOUND_MESSAGE "This build of Rangekeeper has no rangekeeper::${_rangekeeper_component}")
  endif()
endforeach()

cmake_policy(POP)
