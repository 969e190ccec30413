package io.jetsnake.support;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.request.ClassPrepareRequest;

/**
 * Freezes another JVM on loopback as it enters a method, so that a test can kill it at that very step. Its arguments are the
 * debugger's port, the class, the method and which call it is to be. It prints "set" and then "hit", and ends with its input.
 */
public final class Breakpoint {
    private Breakpoint() {}

    public static void main(String[] arguments) throws Exception {
        AttachingConnector connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(each -> each.name().equals("com.sun.jdi.SocketAttach"))
                .findAny()
                .orElseThrow();
        var settings = connector.defaultArguments();
        settings.get("hostname").setValue("127.0.0.1");
        settings.get("port").setValue(arguments[0]);
        VirtualMachine target = connector.attach(settings);
        ClassPrepareRequest loads = target.eventRequestManager().createClassPrepareRequest();
        loads.addClassFilter(arguments[1]);
        loads.enable();
        target.classesByName(arguments[1]).stream()
                .filter(ReferenceType::isPrepared)
                .forEach(type -> breakIn(type, arguments[2]));
        System.out.println("set");
        for (int left = Integer.parseInt(arguments[3]); left > 0; ) {
            EventSet events = target.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof ClassPrepareEvent loaded) {
                    breakIn(loaded.referenceType(), arguments[2]);
                }
                left -= event instanceof BreakpointEvent ? 1 : 0;
            }
            if (left > 0) {
                events.resume();
            }
        }
        System.out.println("hit");
        System.in.readAllBytes();
    }

    private static void breakIn(ReferenceType type, String method) {
        type.virtualMachine()
                .eventRequestManager()
                .createBreakpointRequest(type.methodsByName(method).get(0).location())
                .enable();
    }
}
