find_package(Qt6 REQUIRED COMPONENTS Core)

if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize=")
    configure_file(CTestCustom.cmake.in ${PROJECT_BINARY_DIR}/CTestCustom.cmake @ONLY)
endif()

add_library(qt_handovers STATIC qt_handovers.cpp)
eigenscope_defaults(qt_handovers)
target_link_libraries(qt_handovers PRIVATE Qt6::Core)
# The linker's names for QThreadPool::start, QThreadPool::waitForDone and QMetaObject::invokeMethodImpl.
set(start _ZN11QThreadPool5startEP9QRunnablei)
set(wait _ZN11QThreadPool11waitForDoneE14QDeadlineTimer)
string(CONCAT invoke _ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEx
                     PKPKvPKPKcPKPKNS2_18QMetaTypeInterfaceE)
target_compile_definitions(qt_handovers PRIVATE START="${start}" WAIT="${wait}" INVOKE="${invoke}")
target_link_options(qt_handovers INTERFACE LINKER:--wrap=${start},--wrap=${wait},--wrap=${invoke},-u,__wrap_${start})
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize=thread")
    target_link_libraries(eigenscope_form PUBLIC qt_handovers)
endif()
