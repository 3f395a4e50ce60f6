/* Takes the initialisers of two libraries' statics off the list that runs when a program starts.
   src/back/cpu/compile/start_llvm.cpp runs LLVM's later, except those that loading an object file needs.
   src/front/glsl/glsl.cpp runs those of glslang, and of the optimiser that it links. */
SECTIONS {
  .late_initialisers : {
    PROVIDE_HIDDEN(wavelaneLlvmInitialisers = .);
    KEEP(*libLLVM*.a:*(EXCLUDE_FILE(*libLLVMSupport.a:* *libLLVMTargetParser.a:* *libLLVMObject.a:*
                                    *libLLVMRuntimeDyld.a:* *libLLVMOrc*.a:*) .init_array))
    PROVIDE_HIDDEN(wavelaneLlvmInitialisersEnd = .);

    PROVIDE_HIDDEN(wavelaneGlslangInitialisers = .);
    KEEP(*libMachineIndependent.a:*(.init_array))
    KEEP(*libglslang.a:*(.init_array))
    KEEP(*libSPIRV.a:*(.init_array))
    KEEP(*libSPIRV-Tools-opt.a:*(.init_array))
    PROVIDE_HIDDEN(wavelaneGlslangInitialisersEnd = .);
  }
} INSERT AFTER .init_array;
