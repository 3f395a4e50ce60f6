/* Takes the initialisers of LLVM's statics off the list that runs when a program starts, except those that loading an
   object file needs. src/back/cpu/compile/start_llvm.cpp runs them later. */
SECTIONS {
  .llvm_initialisers : {
    HIDDEN(wavelaneLlvmInitialisers = .);
    KEEP(*libLLVM*.a:*(EXCLUDE_FILE(*libLLVMSupport.a:* *libLLVMTargetParser.a:* *libLLVMObject.a:*
                                    *libLLVMRuntimeDyld.a:* *libLLVMOrc*.a:*) .init_array))
    HIDDEN(wavelaneLlvmInitialisersEnd = .);
  }
} INSERT AFTER .init_array;
