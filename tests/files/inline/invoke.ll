; The plain call becomes an invoke, the inner pad gains the outer clause, and `resume` joins the outer handler.
; passes: inline
; remark: not inlined: `@risky` has no body in this module
@type = external constant ptr
declare i32 @personality(...)
declare void @risky()
declare void @release() nounwind
define internal i32 @guarded() personality ptr @personality {
entry:
  call void @risky()
  invoke void @risky() to label %fine unwind label %cleanup
fine:
  ret i32 1
cleanup:
  %inner = landingpad { ptr, i32 } cleanup
  call void @release()
  resume { ptr, i32 } %inner
}
define i32 @f() personality ptr @personality {
entry:
  invoke void @risky() to label %second unwind label %catch
second:
  %r = invoke i32 @guarded() to label %done unwind label %catch
catch:
  %stage = phi i32 [ 10, %entry ], [ 20, %second ]
  %outer = landingpad { ptr, i32 } catch ptr @type
  %selector = extractvalue { ptr, i32 } %outer, 1
  %code = add i32 %stage, %selector
  br label %done
done:
  %result = phi i32 [ %r, %second ], [ %code, %catch ]
  ret i32 %result
}
; becomes:
; @type = external constant ptr
;
; declare i32 @personality(...)
;
; declare void @risky()
;
; declare void @release() #0
;
; define internal i32 @guarded() personality ptr @personality {
; entry:
;   call void @risky()
;   invoke void @risky()
;           to label %fine unwind label %cleanup
;
; fine:
;   ret i32 1
;
; cleanup:
;   %inner = landingpad { ptr, i32 }
;           cleanup
;   call void @release()
;   resume { ptr, i32 } %inner
; }
;
; define i32 @f() personality ptr @personality {
; entry:
;   invoke void @risky()
;           to label %second unwind label %catch
;
; second:
;   invoke void @risky()
;           to label %entry.1.cont unwind label %catch
;
; entry.1.cont:
;   invoke void @risky()
;           to label %fine unwind label %cleanup
;
; fine:
;   br label %done
;
; cleanup:
;   %inner = landingpad { ptr, i32 }
;           cleanup
;           catch ptr @type
;   call void @release()
;   br label %catch.body
;
; catch:
;   %stage = phi i32 [ 10, %entry ], [ 20, %second ]
;   %outer = landingpad { ptr, i32 }
;           catch ptr @type
;   br label %catch.body
;
; catch.body:
;   %stage.any = phi i32 [ %stage, %catch ], [ 20, %cleanup ]
;   %outer.any = phi { ptr, i32 } [ %outer, %catch ], [ %inner, %cleanup ]
;   %selector = extractvalue { ptr, i32 } %outer.any, 1
;   %code = add i32 %stage.any, %selector
;   br label %done
;
; done:
;   %result = phi i32 [ 1, %fine ], [ %code, %catch.body ]
;   ret i32 %result
; }
;
; attributes #0 = { nounwind }
