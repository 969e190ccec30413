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
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Freezes the first of some JVMs on loopback to enter a method, so that a test can kill it at that very step. Its arguments are
 * their ports, the class, the method and which call it is to be. It prints "set" and then "hit", and ends with its input.
 */
public final class Breakpoint {
    private Breakpoint() {}

    public static void main(String[] arguments) throws Exception {
        ExecutorService watchers = Executors.newCachedThreadPool();
        List<Callable<Boolean>> watches = new ArrayList<>();
        for (String port : arguments[0].split(",")) {
            VirtualMachine target = attach(port, arguments[1], arguments[2]);
            watches.add(() -> await(target, arguments[2], Integer.parseInt(arguments[3])));
        }
        System.out.println("set");
        watchers.invokeAny(watches);
        System.out.println("hit");
        System.in.readAllBytes();
        System.exit(0);
    }

    private static VirtualMachine attach(String port, String owner, String method) throws Exception {
        AttachingConnector connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(each -> each.name().equals("com.sun.jdi.SocketAttach"))
                .findAny()
                .orElseThrow();
        var settings = connector.defaultArguments();
        settings.get("hostname").setValue("127.0.0.1");
        settings.get("port").setValue(port);
        VirtualMachine target = connector.attach(settings);
        ClassPrepareRequest loads = target.eventRequestManager().createClassPrepareRequest();
        loads.addClassFilter(owner);
        loads.enable();
        target.classesByName(owner).stream().filter(ReferenceType::isPrepared).forEach(type -> breakIn(type, method));
        return target;
    }

    private static boolean await(VirtualMachine target, String method, int call) throws InterruptedException {
        for (int left = call; left > 0; ) {
            EventSet events = target.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof ClassPrepareEvent loaded) {
                    breakIn(loaded.referenceType(), method);
                }
                left -= event instanceof BreakpointEvent ? 1 : 0;
            }
            if (left > 0) {
                events.resume();
            }
        }
        return true;
    }

    private static void breakIn(ReferenceType type, String method) {
        type.virtualMachine()
                .eventRequestManager()
                .createBreakpointRequest(type.methodsByName(method).get(0).location())
                .enable();
    }
}
